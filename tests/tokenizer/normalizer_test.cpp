#include "lib/tokenizer/normalize/normalizer.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("the joined images of a text's characters are what the steps make of it", "[tokenizer]") {
  using enum spec::CharMap;
  const spec::Normalizer choices[] = {kLowercase,
                                      kStripAccents,
                                      kNmt,
                                      kBertClean,
                                      kBertChinese,
                                      kBertAccents,
                                      kByteAlphabet,
                                      spec::UnicodeForm{.compose = false, .compatible = false},
                                      spec::UnicodeForm{.compose = false, .compatible = true},
                                      spec::UnicodeForm{.compose = true, .compatible = false}};
  std::vector<std::string_view> fragments(std::begin(test::kAwkwardFragments),
                                          std::end(test::kAwkwardFragments));
  // Long images, images that start or end with a mark, and two codes with the same low bits.
  fragments.insert(fragments.end(), {"\uFDFA", "\u0130", "\u1EC7", "\u0F73", "\uFF9E", "\u40C9"});
  test::Random random(3);
  for (int round = 0; round < 100; ++round) {
    std::vector<spec::Normalizer> steps(2 + random.below(4));
    for (spec::Normalizer& step : steps) step = random.pick(choices);
    TableStore store;
    const Normalizer normalizer(steps, store);
    Normalizer::Scratch fast;
    Normalizer::Scratch plain;
    for (int texts = 0; texts < 100; ++texts) {
      const Buffer<char> text(random.mix(fragments, 8));
      CAPTURE(round, view(text));
      REQUIRE(normalizer.apply({view(text)}, Start::kDocument, fast).bytes ==
              normalizer.apply_steps({view(text)}, Start::kDocument, plain).bytes);
    }
  }
}
