#include "lib/tokenizer/models/running_unigram.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("deferring close words gives the ids of one float search over the whole text",
          "[models]") {
  test::Random random(6);
  size_t words_that_depend_on_the_sum = 0;
  for (int round = 0; round < 8; ++round) {
    Vocabulary vocabulary;
    spec::Unigram settings{.unknown = 0, .unknown_score = -40, .running_float_score = true};
    settings.never_matched = {0};
    for (const char* token :
         {"<unk>", "_", "a", "b", "aa", "ab", "ba", "bb", "_a", "_b", "aab", "_ab", "bab"}) {
      vocabulary.add(token, settings.scores.size());
      // Sums of such scores differ by about as much as a float near 100,000 can tell.
      settings.scores.push_back(
          float(-8.0 * double(std::strlen(token)) + 0.003 * double(random.below(40))));
    }
    TableStore store;
    const RunningUnigram model(settings, vocabulary, store);

    ModelScratch scratch;
    std::string text;
    Buffer<TokenId> drafts;
    Buffer<TokenId> each_alone;
    while (text.size() < 60000) {
      std::string word = "_";
      for (size_t n = random.below(random.one_in(50) ? 70 : 6); n > 0; --n)
        word += random.pick(std::string_view("aaaabbbb?"));
      model.encode(word, {drafts}, scratch);
      float zero = 0;
      model.encode_exactly(word, zero, {each_alone}, scratch);
      text += word;
    }
    Buffer<TokenId> expected;
    Buffer<TokenId> resolved;
    float expected_score = 0;
    float score = 0;
    model.encode_exactly(text, expected_score, {expected}, scratch);
    model.resolve(drafts, score, resolved, scratch);
    const auto same = [&](const Buffer<TokenId>& ids) {
      return std::equal(ids.begin(), ids.end(), expected.begin(), expected.end());
    };
    REQUIRE(same(resolved));
    REQUIRE(score == expected_score);
    words_that_depend_on_the_sum += !same(each_alone);
  }
  CHECK(words_that_depend_on_the_sum > 0);
}
