#include "lib/tokenizer/decoder.hpp"

#include <utility>

#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

using Strings = std::vector<std::string>;

template <typename Range>
std::string from_byte_level(const Range& tokens) {
  std::string bytes;
  for (const std::string_view token : tokens) {
    const std::optional<std::string> spelled = from_alphabet(token);
    bytes += spelled ? *spelled : token;
  }
  return utf8::repair(bytes);
}

/// Takes out the spaces that word-level tokenizers put before English punctuation.
std::string clean_up(std::string text) {
  constexpr std::pair<std::string_view, std::string_view> kEdits[] = {
      {" .", "."},   {" ?", "?"},     {" !", "!"},    {" ,", ","},
      {" ' ", "'"},  {" n't", "n't"}, {" 'm", "'m"},  {" do not", " don't"},
      {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"}};
  for (const auto& [from, to] : kEdits) {
    if (text.find(from) != std::string::npos) text = replace_all(text, from, to);
  }
  return text;
}

void apply(spec::ByteAlphabet /*step*/, Strings& tokens) { tokens = {from_byte_level(tokens)}; }
void apply(spec::FuseTokens /*step*/, Strings& tokens) { tokens = {join(tokens, "")}; }
void apply(spec::JoinWithSpaces /*step*/, Strings& tokens) { tokens = {join(tokens, " ")}; }

void apply(const spec::MarkSpaces& step, Strings& tokens) {
  for (std::string& token : tokens) {
    const bool had_prefix = &token == tokens.data() && step.prefix != spec::Prefix::kNever;
    token = replace_all(token, step.marker, had_prefix ? "" : " ");
  }
}

void apply(const spec::Replace& step, const Matcher& matcher, Strings& tokens) {
  for (std::string& token : tokens) {
    if (token.empty()) continue;
    std::string replaced;
    uint32_t done = 0;
    matcher.for_each(token, [&](Span match) {
      replaced.append(slice(token, {std::exchange(done, match.end), match.begin}))
          .append(step.content);
    });
    token = replaced.append(token, done);
  }
}

void apply(spec::ByteFallback /*step*/, Strings& tokens) {
  Strings out;
  std::string bytes;
  const auto end_bytes = [&] {
    if (utf8::find_invalid(bytes) != std::string::npos) {
      out.insert(out.end(), bytes.size(), std::string(utf8::kReplacement));
    } else if (!bytes.empty()) {
      out.push_back(bytes);
    }
    bytes.clear();
  };
  for (std::string& token : tokens) {
    if (const auto byte = parse_byte_token(token)) {
      bytes += char(*byte);
    } else {
      end_bytes();
      out.push_back(std::move(token));
    }
  }
  end_bytes();
  tokens = std::move(out);
}

void apply(const spec::StripToken& step, Strings& tokens) {
  const size_t size = step.character.size();
  for (std::string& token : tokens) {
    std::string_view kept = token;
    for (size_t i = 0; i < step.left && kept.starts_with(step.character); ++i)
      kept.remove_prefix(size);
    for (size_t i = 0; i < step.right && kept.ends_with(step.character); ++i)
      kept.remove_suffix(size);
    token = std::string(kept);
  }
}

void apply(const spec::JoinWordPieces& step, Strings& tokens) {
  for (std::string& token : tokens) {
    if (&token != tokens.data()) {
      token.starts_with(step.prefix) ? token.erase(0, step.prefix.size()) : token.insert(0, 1, ' ');
    }
    if (step.cleanup) token = clean_up(std::move(token));
  }
}

void apply(const spec::EndOfWord& step, Strings& tokens) {
  for (std::string& token : tokens) {
    token = replace_all(token, step.suffix, &token == &tokens.back() ? "" : " ");
  }
}

void apply(const spec::Ctc& step, Strings& tokens) {
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  for (std::string& token : tokens) {
    token = replace_all(token, step.padding, "");
    if (step.cleanup) token = replace_all(clean_up(std::move(token)), step.word_delimiter, " ");
  }
  std::erase(tokens, "");
}

void apply(const spec::SentencePieceText& step, Strings& tokens) {
  std::string text;
  std::string bytes;
  const auto end_bytes = [&] {
    for (std::string_view rest = bytes; !rest.empty();) {
      const auto [code, size] = utf8::decode_checked(rest);
      text += code != utf8::kInvalid ? rest.substr(0, size) : utf8::kReplacement;
      rest.remove_prefix(code != utf8::kInvalid ? size : 1);
    }
    bytes.clear();
  };
  bool drops_space = step.add_dummy_prefix || step.remove_extra_whitespace;
  for (std::string_view token : tokens) {
    if (const auto byte = parse_byte_token(token)) {
      bytes += char(*byte);
      continue;
    }
    end_bytes();
    if (std::binary_search(step.controls.begin(), step.controls.end(), token)) continue;
    if (drops_space && text.empty() && token.starts_with(kSpaceMarker)) {
      token.remove_prefix(kSpaceMarker.size());
      drops_space = step.remove_extra_whitespace;
    }
    text += token == step.unknown ? step.unknown_surface : replace_all(token, kSpaceMarker, " ");
  }
  end_bytes();
  tokens = {std::move(text)};
}

}  // namespace

Decoder::Decoder(std::vector<spec::Decoder> steps) : steps_(std::move(steps)) {
  for (spec::Decoder& step : steps_) {
    const auto* replace = std::get_if<spec::Replace>(&step);
    matchers_.push_back(replace != nullptr ? make_matcher(replace->pattern) : nullptr);
    if (auto* text = std::get_if<spec::SentencePieceText>(&step)) {
      std::sort(text->controls.begin(), text->controls.end());
    }
  }
}

void Decoder::decode(std::span<const std::string_view> tokens, std::string& out) const {
  if (is_byte_level()) {
    out += from_byte_level(tokens);
    return;
  }
  decode(tokens, 0, steps_.size(), out);
}

void Decoder::decode(std::span<const std::string_view> tokens, size_t begin, size_t end,
                     std::string& out) const {
  Strings strings(tokens.begin(), tokens.end());
  for (size_t i = begin; i < end; ++i) {
    std::visit(Overloaded{[&](const spec::Replace& step) { apply(step, *matchers_[i], strings); },
                          [&](const auto& step) { tokmill::apply(step, strings); }},
               steps_[i]);
  }
  for (const std::string& text : strings) out += text;
}

}  // namespace tokmill
