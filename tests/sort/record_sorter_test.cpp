#include "lib/sort/record_sorter.hpp"

#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

using Sorted = std::vector<std::pair<RecordSorter::Key, std::string>>;

/// Even, crowded at both ends, or of very few majors.
Sorted random_records(test::Random& random, int kind, size_t count) {
  Sorted records;
  for (uint64_t number = 0; number < count; ++number) {
    const uint64_t majors[] = {random.below(SIZE_MAX),
                               random.one_in(2) ? random.below(5000) : UINT64_MAX - random.below(9),
                               random.below(2)};
    const size_t size = random.below(random.one_in(2000) ? 100000 : 60);
    records.push_back(
        {{majors[kind], number * 0x9E3779B97F4A7C15}, std::string(size, char(number))});
  }
  return records;
}

}  // namespace

TEST_CASE("records come out as std::sort has them, in any memory and on any threads", "[sort]") {
  const int kind = GENERATE(0, 1, 2);
  const auto [threads, memory, count] =
      GENERATE(table<unsigned, uint64_t, size_t>({{1, 1 << 20, 0},
                                                  {1, 1 << 20, 1},
                                                  {2, 1 << 20, 40000},
                                                  {3, 256 << 20, 40000},
                                                  {40, 49 << 20, 40000}}));
  test::Random random(kind);
  Sorted records = random_records(random, kind, count);
  // A guess that is far too low must cost only time.
  RecordSorter sorter({memory, temporary_folder()}, threads,
                      {.records = kind == 0 ? count / 9 : count});
  in_parallel(threads, [&, step = threads](size_t thread) {
    for (size_t i = thread; i < records.size(); i += step)
      sorter.feeder(thread).add(records[i].first, records[i].second);
  });

  Sorted found;
  bool is_major_open = false;
  size_t wrong_marks = 0;
  size_t largest_batch = 0;
  sorter.drain([&](Seat& seat) {
    return [&](const RecordSorter::Batch& batch) {
      seat.wait();
      const bool continues =
          !found.empty() && found.back().first.major == batch.records[0].key.major;
      wrong_marks += batch.continues_major != continues || is_major_open != continues;
      is_major_open = !batch.ends_major;
      largest_batch = std::max(largest_batch, batch.records.size());
      for (const auto [key, bytes] : batch.records) found.emplace_back(key, bytes);
    };
  });
  std::sort(records.begin(), records.end());
  CHECK(bool(found == records));
  CHECK(wrong_marks + is_major_open == 0);
  if (memory == 1 << 20) CHECK(largest_batch < 10000);
}
