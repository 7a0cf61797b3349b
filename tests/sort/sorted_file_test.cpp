#include "lib/sort/sorted_file.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace tokmill {
namespace {

TEST_CASE("a sorted file finds what a search in memory finds", "[sort]") {
  struct Entry {
    uint64_t key;
    uint64_t number;
  };
  test::Random random(1);
  for (const size_t count : {0, 1, 256, 257, 40000}) {
    std::vector<Entry> entries;
    SortedFile<Entry> file(temporary_folder());
    for (uint64_t key = 1; entries.size() < count; key += random.below(3)) {
      entries.push_back({key, entries.size()});
      file.append({&entries.back(), 1});
    }
    file.finish();
    SortedFile<Entry>::Reader reader(file);
    const auto number_of = [&](const Entry* entry) { return entry ? entry->number : count; };
    for (int round = 0; round < 2000; ++round) {
      const uint64_t key = random.below(count + count / 8 + 3);
      const auto expected =
          size_t(std::ranges::lower_bound(entries, key, {}, &Entry::key) - entries.begin());
      REQUIRE(number_of(reader.seek(key)) == expected);
      if (expected < count) REQUIRE(number_of(reader.next()) == expected + 1);
    }
  }
}

}  // namespace
}  // namespace tokmill
