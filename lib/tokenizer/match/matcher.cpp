#include "lib/tokenizer/match/matcher.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/regex.hpp"
#include "lib/tokenizer/match/translate.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {
namespace {

class LiteralMatcher final : public Matcher {
 public:
  explicit LiteralMatcher(std::string literal) : literal_(std::move(literal)) {}

  Span find(std::string_view text, uint32_t from) const override {
    // In a run of matches, one comparison is far cheaper than starting a search.
    const bool is_here = literal_.size() == 1 && from < text.size() && text[from] == literal_[0];
    const size_t at = is_here ? from : text.find(literal_, from);
    if (at == std::string_view::npos) return kNoMatch;
    return Span{uint32_t(at), uint32_t(at + literal_.size())};
  }
  bool may_involve(char32_t c) const override {
    return literal_.empty() || literal_.find(utf8::Encoded(c).view()) != std::string::npos;
  }
  bool matches_characters() const override { return utf8::count(literal_) == 1; }

 private:
  std::string literal_;
};

class ClassMatcher final : public Matcher {
 public:
  explicit ClassMatcher(const unicode::Ranges& members) : members_(members) {}

  Span find(std::string_view text, uint32_t from) const override {
    while (from < text.size()) {
      const auto [code, size] = utf8::decode(&text[from]);
      if (members_.contains(code)) return Span{from, from + size};
      from += size;
    }
    return kNoMatch;
  }
  bool may_involve(char32_t c) const override { return members_.contains(c); }
  bool matches_characters() const override { return true; }

 private:
  unicode::Set members_;
};

unicode::Ranges members_of(spec::CharClass characters) {
  using enum spec::CharClass;
  switch (characters) {
    case kPunctuation: return unicode::ranges("punctuation");
    case kNumeric: return unicode::ranges("numeric");
    case kWord: return unicode::ranges("word");
    case kPythonWhitespace: return unicode::unite(unicode::ranges("\\s"), {{0x1C, 0x1F}});
    case kWhitespace: break;
  }
  return unicode::ranges("\\s");
}

std::string place_of(const spec::Pattern& regex) { return "the regex " + quote(regex.text); }

}  // namespace

std::unique_ptr<Matcher> make_matcher(const spec::Pattern& pattern) {
  if (pattern.syntax == spec::Pattern::Syntax::kLiteral) {
    return std::make_unique<LiteralMatcher>(pattern.text);
  }
  return with_place(place_of(pattern), [&] { return compile_regex(pattern); });
}

std::unique_ptr<Matcher> make_matcher(spec::CharClass characters) {
  return std::make_unique<ClassMatcher>(members_of(characters));
}

std::optional<RegexTree> tree_of(const spec::Pattern& pattern) {
  if (pattern.syntax != spec::Pattern::Syntax::kLiteral)
    return with_place(place_of(pattern), [&] { return translate(pattern).tree; });
  RegexTree sequence;
  utf8::for_each(pattern.text, [&](char32_t c, std::string_view) {
    sequence.parts.push_back(RegexTree::character({{c, c}}));
  });
  return sequence;
}

std::optional<RegexTree> tree_of(spec::CharClass characters) {
  return RegexTree::character(members_of(characters));
}

}  // namespace tokmill
