#include "lib/sort/word_counter.hpp"

#include <map>

#include "formats/base/python_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("counts from several tallies equal a map's, however often they spill", "[sort]") {
  using Counts = std::vector<std::pair<std::string, uint64_t>>;
  using Order = WordTable::Order;
  test::Random random(11);
  for (int round = 0; round < 9; ++round) {
    const auto order = Order(round % 3);
    const uint64_t least = 1 + random.below(2);
    WordCounter counter({uint64_t{1} << (round / 3 * 9 + 10), temporary_folder()}, 4);
    std::map<std::string, uint64_t> counts;
    for (const size_t batches : {1, 300, 0, 50}) {
      WordCounter::Tally& tally = counter.add_tally();
      for (size_t i = 0; i < batches; ++i) {
        std::vector<std::string> words(random.below(200));
        for (std::string& word : words)
          ++counts[word =
                       random.mix(test::kAwkwardFragments, 6) + std::string(random.below(2), '\0')];
        const Buffer<char> padded(join(words, ""));
        std::vector<std::string_view> views(words.size());
        for (size_t j = 0, at = 0; j < words.size(); at += words[j++].size())
          views[j] = view(padded).substr(at, words[j].size());
        tally.count(views, !padded.empty() && random.one_in(2));
      }
      tally.add("often", uint64_t{3} << 30);
      counts["often"] += uint64_t{3} << 30;
    }
    Counts expected(counts.begin(), counts.end());
    std::erase_if(expected, [&](const auto& entry) { return entry.second < least; });
    if (order == Order::kByValue)
      std::stable_sort(expected.begin(), expected.end(),
                       [](auto& a, auto& b) { return a.second > b.second; });

    Counts found;
    counter.drain(order, least,
                  [&](WordTable::Entry entry) { found.emplace_back(entry.word, entry.value); });
    if (order == Order::kAny) std::sort(found.begin(), found.end());
    CHECK((found == expected));
  }
}

TEST_CASE("a table finds each word's value, and only those of its words", "[sort]") {
  const std::string long_word(40, 'x');
  WordTable table;
  table.count(std::vector<std::string_view>{"twice", long_word, "twice"});
  Buffer<uint32_t> found;
  table.find(std::vector<std::string_view>{"twice", "not there", long_word}, 0, found);
  CHECK(std::vector<uint32_t>(found.begin(), found.end()) == std::vector<uint32_t>{2, 0, 1});
}

TEST_CASE("words found by masks are those found a character at a time", "[sort]") {
  test::Random random(12);
  for (char32_t c = 0; c < 0x3100; ++c) {
    const Buffer<char> text(
        random.mix(test::kAwkwardFragments, 40).append(utf8::Encoded(c).view()) +
        random.mix(test::kAwkwardFragments, 3));
    std::vector<std::string_view> expected;
    std::vector<std::string_view> found;
    python::for_each_word(view(text), [&](std::string_view word) { expected.push_back(word); });
    python::append_words(view(text), found);
    REQUIRE(found == expected);
  }
}
