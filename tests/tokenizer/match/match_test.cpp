#include <map>

#include "formats/base/buffer.hpp"
#include "formats/base/error.hpp"
#include "lib/tokenizer/match/regex.hpp"
#include "lib/tokenizer/match/trie.hpp"
#include "lib/tokenizer/start_filter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

std::string random_bytes(test::Random& random, size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += random.pick(std::string_view("ab\0\xFF", 4));
  return bytes;
}

std::string matches(std::string_view regex, std::string_view text,
                    spec::Pattern::Syntax syntax = spec::Pattern::Syntax::kOniguruma) {
  std::string found;
  make_matcher({syntax, std::string(regex)})->for_each(text, [&](Span match) {
    found.append("[").append(slice(text, match)) += ']';
  });
  return found;
}

}  // namespace

TEST_CASE("the trie and its start filter find what a plain search finds", "[match]") {
  test::Random random(4);
  for (int round = 0; round < 300; ++round) {
    std::map<std::string, uint32_t> keys;
    const size_t shortest = 1 + random.below(14);
    for (size_t n = 1 + random.below(round % 10 == 0 ? 2000 : 5); n > 0; --n) {
      keys[random_bytes(random, shortest + random.below(6))] = uint32_t(n);
    }
    std::vector<Trie::Entry> entries;
    entries.reserve(keys.size());
    for (const auto& [key, value] : keys) entries.push_back({key, value});
    const Trie trie(entries);
    const StartFilter filter(entries);

    Buffer<char> padded;
    for (int i = 0; i < 20; ++i)
      padded.append(random_bytes(random, random.below(9)) + std::string(random.pick(entries).key));
    const std::string_view text = view(padded);
    for (size_t at = 0, next_start = 0; at < text.size(); ++at) {
      Trie::Match expected;
      for (size_t size = 1; size <= 20 && at + size <= text.size(); ++size) {
        const auto found = keys.find(std::string(text.substr(at, size)));
        if (found != keys.end()) expected = {found->second, size};
      }
      REQUIRE(trie.longest_prefix(text.substr(at)).value == expected.value);
      if (next_start < at || at == 0) next_start = filter.next(text, at);
      if (expected.size > 0) REQUIRE(next_start == at);
    }
  }
}

TEST_CASE("regexes keep the meaning that their own engine gives them", "[match]") {
  CHECK(matches(R"(\s+)", "a\u00A0\u3000b\x1C") == "[\u00A0\u3000]");
  CHECK(matches(R"(\d+)", "1\u0663\u2460") == "[1\u0663]");
  CHECK(matches(R"([\p{L}&&[^\p{Han}]]+)", "ab\u4E2Dc") == "[ab][c]");
  CHECK(matches(R"(\p{punctuation})", "a+b.") == "[.]");
  CHECK(matches(R"(\p{word}+)", "a\u00B2 b") == matches(R"(\w+)", "a\u00B2 b"));
  CHECK(matches(R"(a$)", "a\nba") == "[a][a]");
  CHECK(matches(R"(a$)", "a\nba", spec::Pattern::Syntax::kRust) == "[a]");
  CHECK(matches(R"(\d{1,2}+)", "12345") == "[12345]");
  CHECK(matches(R"(\d{1,2}+)", "12345", spec::Pattern::Syntax::kRust) == "[12][34][5]");
  CHECK(matches(R"((?<=a)b|\bc)", "abb c ac") == "[b][c]");
  CHECK(matches(R"((?i:ss))", "\u00DF") == "[\u00DF]");
  CHECK(matches(R"(a{,})", "aa{,}") == "[a{,}]");
  CHECK(matches(R"(\G\h\h)", "0aF1x23") == "[0a][F1]");
  CHECK(matches(R"(a*)", "baa\u00E9") == "[][aa][]");
}

TEST_CASE("each engine folds case in its own places", "[match]") {
  constexpr auto kRust = spec::Pattern::Syntax::kRust;
  for (const auto syntax : {spec::Pattern::Syntax::kOniguruma, kRust}) {
    CHECK(matches(R"((?i)[^a-z]+)", "Hello, K\u212A!", syntax) == "[, ][!]");
    CHECK(matches(R"((?i)[^\p{L}]+)", "\u03B9.\u0345", syntax) == "[.]");
    CHECK(matches("(?i:\u0434)", "\u0414\u0434", syntax) == "[\u0414][\u0434]");
  }
  CHECK(matches(R"((?i)\p{Lu}+)", "Hello") == "[H]");
  CHECK(matches(R"((?i)\p{Lu}+)", "Hello", kRust) == "[Hello]");
  CHECK(matches(R"((?i)[\p{Lu}]+)", "Hello") == "[Hello]");
  CHECK(matches(R"((?i)[[^a]])", "aAb") == "[a][A][b]");
  CHECK(matches(R"((?i)[[^a]])", "aAb", kRust) == "[b]");
  CHECK(matches(R"((?i:.)a)", "ssa") == "[sa]");
  CHECK(matches(R"(a(?i)b|c)", "C aC") == "[aC]");
  CHECK(matches(R"(a(?i)b|c)", "C aC", kRust) == "[C][C]");
}

TEST_CASE("a malformed or unknown regex is an error", "[match]") {
  for (const char* regex :
       {"(", ")", "[a", "a\\", "[z-a]", "\\p{Klingon}", "\\p{L", "\\x{110000}", "\\K", "*+",
        "\\p{accent}", "\\p{numeric}", "\\p{bert chinese}", "\\p{\\s}"}) {
    INFO(regex);
    CHECK_THROWS_AS(matches(regex, ""), Error);
  }
}
