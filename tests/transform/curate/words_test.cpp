#include <map>

#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/transform/curate/min_hash.hpp"
#include "lib/transform/curate/word_grams.hpp"
#include "lib/transform/split_mix.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace tokmill {
namespace {

std::vector<std::string> plain_grams(std::string_view text, size_t n, Punctuation punctuation) {
  Buffer<char> folded;
  fold_words_singly(text, punctuation, folded);
  std::vector<std::string_view> words;
  const std::string lines = replace_all(view(folded), " ", "\n");
  for_each_line(lines, [&](std::string_view word, size_t /*number*/) {
    if (!word.empty()) words.push_back(word);
  });
  std::vector<std::string> grams;
  for (size_t i = 0; i + n <= words.size(); ++i)
    grams.push_back(join(std::span(words).subspan(i, n), " "));
  return grams;
}

TEST_CASE("runs of words have one hash each, however the text is cut", "[curate]") {
  test::Random random(1);
  for (const Punctuation punctuation : {Punctuation::kInWords, Punctuation::kBetweenWords}) {
    for (const size_t n : {1, 2, 5}) {
      WordGrams grams(n, punctuation);
      std::map<std::string, uint64_t> hashes;
      std::map<uint64_t, std::string> spellings;
      for (int round = 0; round < 400; ++round) {
        const std::string text = random.mix(test::kAwkwardFragments, 150);
        const std::vector<std::string> expected = plain_grams(text, n, punctuation);
        size_t seen = 0;
        std::string_view rest = text;
        for (bool is_last = false; !is_last;) {
          size_t size = std::min(rest.size(), random.below(random.one_in(2) ? 9 : 400));
          while (size < rest.size() && utf8::is_continuation(rest[size])) ++size;
          is_last = size == rest.size();
          const std::span<const uint64_t> found = grams.add(rest.substr(0, size), is_last);
          for (size_t i = 0; i < found.size(); ++i, ++seen) {
            const std::string& gram = expected.at(seen);
            if (gram.size() < 200) REQUIRE(grams.spell(i) == gram);
            REQUIRE(hashes.emplace(gram, found[i]).first->second == found[i]);
            REQUIRE(spellings.emplace(found[i], gram).first->second == gram);
          }
          rest.remove_prefix(size);
        }
        REQUIRE(seen == expected.size());
      }
    }
  }
}

TEST_CASE("MinHash estimates the similarity of sets of any size without bias", "[curate]") {
  uint64_t drawn = 0;
  const auto draw = [&](size_t count) {
    std::vector<uint64_t> hashes(count);
    for (uint64_t& hash : hashes) hash = split_mix(7, drawn++);
    return hashes;
  };
  for (const size_t unit : {1, 5, 40, 1000}) {
    constexpr int kRounds = 200;
    double sum = 0;
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<uint64_t> common = draw(3 * unit);
      MinHash sides[2];
      for (MinHash& side : sides) {
        side.add(common);
        side.add(draw(unit));
        REQUIRE(side.finish());
      }
      const double estimate = MinHash::similarity(sides[0].signature(), sides[1].signature());
      REQUIRE(std::abs(estimate - 0.6) < 0.17);
      sum += estimate;
    }
    CHECK(std::abs(sum / kRounds - 0.6) < 0.01);
  }
}

}  // namespace
}  // namespace tokmill
