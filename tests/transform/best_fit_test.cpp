#include "lib/transform/best_fit.hpp"

#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("runs of rows are filled as rows are one item at a time", "[transform]") {
  test::Random random(31);
  for (int round = 0; round < 2000; ++round) {
    const auto capacity = uint32_t(1 + random.below(40));
    std::vector<uint32_t> items(random.below(120));
    std::map<uint32_t, uint64_t> counts;
    const size_t longest = 1 + random.below(capacity);
    for (uint32_t& length : items) ++counts[length = uint32_t(1 + random.below(longest))];

    BestFit plan(counts, capacity);
    std::vector<int64_t> room(plan.rows(), capacity);
    for (const uint32_t length : items) room.at(plan.take_row(length)) -= length;

    std::multiset<int64_t> expected;
    std::sort(items.rbegin(), items.rend());
    for (const uint32_t length : items) {
      const auto best = expected.lower_bound(length);
      expected.insert((best != expected.end() ? expected.extract(best).value() : capacity) -
                      length);
    }
    REQUIRE((std::multiset(room.begin(), room.end()) == expected));
  }
}
