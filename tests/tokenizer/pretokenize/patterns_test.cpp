#include "formats/tokenizer/patterns.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/regex.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

using Syntax = spec::Pattern::Syntax;
using Views = std::vector<std::string_view>;

Views by_scanner(KnownPattern pattern, std::string_view text) {
  Views pieces;
  for (uint32_t at = 0; at < text.size(); at += uint32_t(pieces.back().size())) {
    pieces.push_back(slice(text, {at, scan_one(pattern, text.data(), uint32_t(text.size()), at)}));
  }
  return pieces;
}

Views by_regex(const Matcher& regex, const Views& texts) {
  Views pieces;
  for (const std::string_view text : texts) {
    uint32_t done = 0;
    regex.for_each(text, [&](Span match) {
      if (done < match.begin) pieces.push_back(slice(text, {done, match.begin}));
      pieces.push_back(slice(text, match));
      done = match.end;
    });
    if (done < text.size()) pieces.push_back(text.substr(done));
  }
  return pieces;
}

struct Case {
  KnownPattern pattern;
  Syntax syntax;
  Views regexes;
};

std::vector<Case> cases() {
  return {{KnownPattern::kGpt2, Syntax::kOniguruma, {patterns::kGpt2}},
          {KnownPattern::kGpt2, Syntax::kRust, {patterns::kR50k}},
          {KnownPattern::kLlama3, Syntax::kOniguruma, {patterns::kLlama3}},
          {KnownPattern::kQwen2, Syntax::kOniguruma, {patterns::kQwen2}},
          {KnownPattern::kCl100k, Syntax::kRust, {patterns::kCl100k}},
          {KnownPattern::kO200k, Syntax::kOniguruma, {patterns::kO200k}},
          {KnownPattern::kTekken, Syntax::kOniguruma, {patterns::kTekken}},
          {KnownPattern::kDeepSeek3,
           Syntax::kOniguruma,
           {std::begin(patterns::kDeepSeek3), std::end(patterns::kDeepSeek3)}}};
}

}  // namespace

TEST_CASE("the scalar scanner equals each pattern's regex on both engines", "[pretokenize]") {
  test::Random random(2);
  for (const auto& [pattern, syntax, regexes] : cases()) {
    for (const auto compile : {compile_regex, compile_backtracking_regex}) {
      std::vector<std::unique_ptr<Matcher>> matchers;
      for (const std::string_view regex : regexes)
        matchers.push_back(compile({syntax, std::string(regex)}));
      if (compile == compile_regex && syntax == Syntax::kOniguruma)
        CHECK(matchers.back()->engine() == Engine::kRe2);
      for (int round = 0; round < 3000; ++round) {
        const std::string text = random.mix(test::kAwkwardFragments, 30);
        Views expected{text};
        for (const auto& matcher : matchers) expected = by_regex(*matcher, expected);
        INFO(regexes.back() << " on " << printable(text));
        REQUIRE(by_scanner(pattern, text) == expected);
      }
    }
  }
}

TEST_CASE("every pattern splits the two sides of a seam as it splits the whole", "[pretokenize]") {
  test::Random random(3);
  size_t seams = 0;
  for (int round = 0; round < 40000; ++round) {
    const std::string text = random.mix(test::kAwkwardFragments, 12) + "a";
    const size_t at = utf8::previous(text, 1 + random.below(text.size()));
    const std::string_view left = std::string_view(text).substr(0, at);
    const std::string_view right = std::string_view(text).substr(at);
    if (at == 0 || !always_splits(utf8::last(left), utf8::first(right))) continue;
    ++seams;
    for (size_t i = 0; i < std::size(kKnownPatterns); ++i) {
      Views apart = by_scanner(kKnownPatterns[i].value, left);
      for (const std::string_view piece : by_scanner(kKnownPatterns[i].value, right))
        apart.push_back(piece);
      INFO("pattern " << i << ", " << printable(left) << " | " << printable(right));
      REQUIRE(apart == by_scanner(kKnownPatterns[i].value, text));
    }
  }
  CHECK(seams > 2000);
}
