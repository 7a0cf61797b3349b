#include "lib/train/word_table.hpp"

#include <map>

#include "formats/base/python_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("counts that are summed from several tables and sorted equal a map's", "[train]") {
  test::Random random(11);
  std::map<std::string, uint64_t> counts;
  WordTable total;
  for (const size_t size : {10, 30000, 0, 5000}) {
    std::vector<std::string> words(size);
    for (std::string& word : words)
      ++counts[word = random.mix(test::kAwkwardFragments, 6) + std::string(random.below(2), '\0')];
    WordTable table;
    table.count(std::vector<std::string_view>(words.begin(), words.end()));
    total.add(table);
  }
  std::vector<std::pair<std::string_view, uint64_t>> expected(counts.begin(), counts.end());
  std::stable_sort(expected.begin(), expected.end(),
                   [](auto& a, auto& b) { return a.second > b.second; });

  std::vector<WordTable::Entry> entries = total.entries();
  sort_by_count(entries, 3);
  const auto same = [](const WordTable::Entry& entry, const auto& pair) {
    return std::pair(entry.word, entry.value) == pair;
  };
  CHECK(std::equal(entries.begin(), entries.end(), expected.begin(), expected.end(), same));

  Buffer<uint32_t> found;
  total.find(std::vector<std::string_view>{expected[0].first, "not there", expected.back().first},
             0, found);
  CHECK(std::vector<uint64_t>(found.begin(), found.end()) ==
        std::vector<uint64_t>{expected[0].second, 0, 1});
}

TEST_CASE("words found by masks are those found a character at a time", "[train]") {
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
