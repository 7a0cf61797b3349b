#include "lib/tokenizer/added_tokens.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

std::vector<Trie::Entry> entries_of(const std::vector<spec::AddedToken>& tokens) {
  std::vector<Trie::Entry> entries;
  for (uint32_t i = 0; i < tokens.size(); ++i) entries.push_back({tokens[i].content, i});
  return entries;
}

bool ends_in(const unicode::Set& set, std::string_view text) {
  return !text.empty() && set.contains(utf8::last(text));
}

bool starts_in(const unicode::Set& set, std::string_view text) {
  return !text.empty() && set.contains(utf8::first(text));
}

}  // namespace

AddedTokens::AddedTokens(std::vector<spec::AddedToken> tokens)
    : tokens_(std::move(tokens)),
      trie_(entries_of(tokens_)),
      filter_(entries_of(tokens_)),
      joins_(PairFilter::of(entries_of(tokens_))) {
  for (const spec::AddedToken& token : tokens_) {
    longest_ = std::max(longest_, token.content.size());
    any_strips_ |= token.lstrip || token.rstrip;
    any_single_word_ |= token.single_word;
    first_characters_.add(utf8::first(token.content));
    last_characters_.add(utf8::last(token.content));
  }
}

std::optional<AddedTokens::Match> AddedTokens::find(std::string_view text, const Match& last,
                                                    bool match_special) const {
  for (size_t at = filter_.next(text, last.text_end); at < text.size();
       at = filter_.next(text, at)) {
    const auto [index, size] = trie_.longest_prefix(text.substr(at));
    Span span{uint32_t(at), uint32_t(at + size)};
    // A match that a rule turns down still hides the shorter ones within it.
    at += std::max<size_t>(size, 1);
    if (size == 0) continue;
    const spec::AddedToken& token = tokens_[index];
    if (token.special && !match_special) continue;
    if (token.single_word && (ends_in(unicode::word_characters(), text.substr(0, span.begin)) ||
                              starts_in(unicode::word_characters(), text.substr(span.end)))) {
      continue;
    }
    if (token.rstrip) {
      span.end = std::max(span.end, last.span.end);
      while (starts_in(unicode::whitespace(), text.substr(span.end))) {
        span.end += utf8::decode(&text[span.end]).size;
      }
    }
    if (token.lstrip) {
      span.begin = std::clamp(last.span.end, span.begin, span.end);
      while (span.begin > last.span.end &&
             ends_in(unicode::whitespace(), text.substr(0, span.begin))) {
        span.begin = uint32_t(utf8::previous(text, span.begin));
      }
      if (span.size() == 0) continue;  // The token before has stripped all of it.
    }
    return Match{&token, span, uint32_t(at)};
  }
  return std::nullopt;
}

bool AddedTokens::may_overlap() const {
  return any_strips_ && std::ranges::any_of(tokens_, [](const spec::AddedToken& token) {
           return starts_in(unicode::whitespace(), token.content);
         });
}

bool AddedTokens::can_cut(std::string_view text, size_t at) const {
  if (any_strips_ && ends_in(unicode::whitespace(), text.substr(0, at))) return false;
  for (size_t start = at - std::min(at, longest_); start <= at; ++start) {
    const size_t size = trie_.longest_prefix(text.substr(start)).size;
    if (size > 0 && start + size >= at) return false;
  }
  return true;
}

bool AddedTokens::can_cut(Seam seam, bool starts_matter) const {
  const bool end_matters = starts_matter || any_strips_ || any_single_word_;
  return !joins_.may_contain(seam.left, seam.right) &&
         !(end_matters && last_characters_.contains(seam.left)) &&
         !(any_single_word_ && first_characters_.contains(seam.right)) &&
         !(any_strips_ && unicode::whitespace().contains(seam.left));
}

}  // namespace tokmill
