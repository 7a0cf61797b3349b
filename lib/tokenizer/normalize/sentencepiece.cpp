// SentencePiece's normalization, in the library's own form and in Hugging Face's.

#include <array>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/match/trie.hpp"
#include "lib/tokenizer/normalize/charsmap.hpp"
#include "lib/tokenizer/normalize/steps.hpp"
#include "lib/unicode/graphemes.hpp"

namespace tokmill {
namespace {

/// How many bytes at the start certainly stay as they are. A rule could still join the last of a
/// run to what follows it.
template <typename IsPlain>
size_t plain_run(std::string_view text, IsPlain is_plain) {
  size_t last = 0;
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = utf8::decode(&text[at]);
    if (!is_plain(code)) return last;
    last = std::exchange(at, at + size);
  }
  return text.size();
}

/// A short grapheme gives way, whole, to the shortest rule that starts it. Any other is mapped a
/// character at a time.
class PrecompiledStep final : public NormalizerStep {
 public:
  explicit PrecompiledStep(Charsmap map) : map_(std::move(map)) {
    for (const auto [first, last] : unicode::ranges("GCB=Prepend")) {
      for (char32_t c = first; c <= last; ++c) {
        swallows_next_ |= map_.shortest(utf8::Encoded(c).view()).size > 0;
      }
    }
  }

  Text apply(Text text, Start /*start*/, TextBuffer& room) const override {
    constexpr size_t kShortGrapheme = 5;
    const auto is_plain = [this](char32_t c) {
      return !map_.has_rule_for(c) && !clinging_.contains(c);
    };
    if (plain_run(text.bytes, is_plain) == text.bytes.size()) return text;
    Rewriter out(text, room);
    std::string_view inserted;  // The last character written, if it stands for none of the source.
    const auto substitute = [&](std::string_view source) {
      auto [size, replacement] = map_.shortest(source);
      const std::string_view inserted_before = std::exchange(inserted, {});
      if (size == 0) return false;
      const size_t characters = utf8::count(source);
      if (utf8::count(replacement) > characters) {
        inserted = replacement.substr(utf8::previous(replacement, replacement.size()));
      } else if (replacement.empty()) {
        // The reference books a removal to the last character written. If that was an insertion,
        // it takes the removed one's origin. If there is none, all later offsets lag.
        room.has_lagged |= out.size() == 0;
        if (out.size() == 0) return true;
        replacement = inserted_before;
        out.unwrite(replacement.size());
      }
      out.replace(characters, replacement);
      return true;
    };
    for (std::string_view rest = text.bytes; !rest.empty();) {
      if (const size_t size = plain_run(rest, is_plain)) {
        out.keep(rest.substr(0, size));
        rest.remove_prefix(size);
        inserted = {};
        continue;
      }
      const bool ascii_pair = rest[0] != '\r' && ((rest[0] | rest.data()[1]) & 0x80) == 0;
      const std::string_view grapheme =
          rest.substr(0, ascii_pair ? 1 : unicode::grapheme_size(rest));
      rest.remove_prefix(grapheme.size());
      const bool several = grapheme.size() > utf8::decode(grapheme.data()).size;
      if (several && grapheme.size() <= kShortGrapheme && substitute(grapheme)) continue;
      utf8::for_each(grapheme, [&](char32_t, std::string_view character) {
        if (!substitute(character)) out.keep(character);
      });
    }
    return out.text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    const auto mapped = map_.carry(seam);
    if (!mapped || swallows_next_) return false;
    out.push_back(*mapped);
    return unicode::graphemes_part_between(seam.left, seam.right);
  }

 private:
  Charsmap map_;
  unicode::Set clinging_{unicode::clinging_characters()};
  bool swallows_next_ = false;  // A rule may take the character after its own with it.
};

class SentencePieceStep final : public NormalizerStep {
 public:
  SentencePieceStep(const spec::SentencePieceRules& rules, Charsmap map)
      : rules_(rules), map_(std::move(map)), space_(rules.escape_whitespace ? kSpaceMarker : " ") {
    std::vector<Trie::Entry> symbols;
    for (const std::string& symbol : rules.protected_symbols) {
      symbols.push_back({symbol, 0});
      // A symbol that the map would leave alone anyway cannot upset a seam.
      bool inert = symbol.find(' ') == std::string::npos;
      utf8::for_each(symbol, [&](char32_t c, std::string_view) {
        const auto mapped = map_.carry({c, c});
        inert &= mapped && mapped->left == c && mapped->right == c;
      });
      if (!inert) utf8::for_each(symbol, [&](char32_t c, std::string_view) { in_symbols_.add(c); });
    }
    symbols_ = Trie(symbols);
    for (char c = '!'; c <= '~'; ++c) {
      plain_[uint8_t(c)] = map_.carry({char32_t(c), ' '}) && map_.longest({&c, 1}).size == 0;
    }
    for (const std::string& symbol : rules.protected_symbols) plain_[uint8_t(symbol[0])] = false;
  }

  Text apply(Text text, Start start, TextBuffer& room) const override {
    const bool squeeze = rules_.remove_extra_whitespace;
    const bool begins = start != Start::kContinued;
    const auto is_plain = [this](char32_t c) { return c < 0x80 && plain_[c]; };
    Rewriter out(text, room);
    size_t at = 0;
    while (begins && squeeze && at < text.bytes.size()) {
      const Charsmap::Rule rule = next(text.bytes.substr(at));
      if (rule.replacement != " ") break;
      at += rule.size;
    }
    if (at == text.bytes.size()) return out.text();
    out.seek(at);
    if (begins && rules_.add_dummy_prefix && !rules_.whitespace_as_suffix) out.prepend(space_);

    for (bool after_space = begins && squeeze; at < text.bytes.size();) {
      if (const size_t size = plain_run(text.bytes.substr(at), is_plain)) {
        out.keep(text.bytes.substr(at, size));
        at += size;
        after_space = false;
        continue;
      }
      auto [size, mapped] = next(text.bytes.substr(at));
      while (after_space && mapped.starts_with(' ')) mapped.remove_prefix(1);
      if (!mapped.empty()) after_space = squeeze && mapped.ends_with(' ');
      const size_t written = out.size();
      for (const char& byte : mapped)
        out.prepend(byte == ' ' ? space_ : std::string_view(&byte, 1));
      out.seek(at += size);
      for (size_t i = written; text.origins != nullptr && i < out.size(); ++i) {
        room.origins[i].end = text.origins[at - 1].end;
      }
    }
    while (squeeze && view(room.bytes).ends_with(space_)) out.unwrite(space_.size());
    if (rules_.add_dummy_prefix && rules_.whitespace_as_suffix) out.insert(space_);
    return out.text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    if (rules_.add_dummy_prefix && rules_.whitespace_as_suffix) return false;
    if (in_symbols_.contains(seam.left) || in_symbols_.contains(seam.right)) return false;
    const auto mapped = map_.carry(seam);
    if (!mapped) return false;
    const char32_t space = utf8::first(space_);
    const auto escaped = [&](char32_t c) { return c == ' ' ? space : c; };
    out.push_back({escaped(mapped->left), escaped(mapped->right)});
    return !rules_.remove_extra_whitespace || escaped(mapped->left) != space;
  }

 private:
  Charsmap::Rule next(std::string_view text) const {
    if (const size_t size = symbols_.longest_prefix(text).size) return {size, text.substr(0, size)};
    if (const Charsmap::Rule rule = map_.longest(text); rule.size > 0) return rule;
    const size_t size = utf8::decode(text.data()).size;
    return {size, text.substr(0, size)};
  }

  spec::SentencePieceRules rules_;
  Charsmap map_;
  std::string_view space_;
  std::array<bool, 256> plain_{};  // ASCII that no rule changes, or goes on with.
  Trie symbols_;
  unicode::Set in_symbols_;
};

}  // namespace

std::unique_ptr<NormalizerStep> make_step(const spec::Precompiled& precompiled, TableStore& store) {
  return std::make_unique<PrecompiledStep>(
      store.keep([&] { return Charsmap(precompiled.charsmap); }));
}

std::unique_ptr<NormalizerStep> make_step(const spec::SentencePieceRules& rules,
                                          TableStore& store) {
  return std::make_unique<SentencePieceStep>(rules,
                                             store.keep([&] { return Charsmap(rules.charsmap); }));
}

}  // namespace tokmill
