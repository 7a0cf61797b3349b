#include "lib/match/matcher.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/match/regex.hpp"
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

}  // namespace

std::unique_ptr<Matcher> make_matcher(const spec::Pattern& pattern) {
  if (pattern.syntax == spec::Pattern::Syntax::kLiteral) {
    return std::make_unique<LiteralMatcher>(pattern.text);
  }
  return with_place("the regex " + quote(pattern.text), [&] { return compile_regex(pattern); });
}

std::unique_ptr<Matcher> make_matcher(spec::CharClass characters) {
  constexpr std::string_view kTableNames[] = {"\\s", "punctuation", "numeric", "word", "\\s"};
  unicode::Ranges members = unicode::ranges(kTableNames[size_t(characters)]);
  if (characters == spec::CharClass::kPythonWhitespace)
    members = unicode::unite(std::move(members), {{0x1C, 0x1F}});
  return std::make_unique<ClassMatcher>(members);
}

}  // namespace tokmill
