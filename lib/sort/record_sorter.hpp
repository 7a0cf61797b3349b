#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <span>

#include "formats/base/bytes.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/shelf.hpp"
#include "lib/io/turns.hpp"

namespace tokmill {

/// Sorts any number of records by their keys, on many threads and within a budget.
///
/// Each thread deals its records into buckets, by ranges of keys, on a shelf. Each bucket is then
/// sorted by one thread, in memory. One that is too large for that is dealt out again, over the
/// keys that it really has. So keys may lie anywhere, though it is fastest if they are spread
/// evenly.
class RecordSorter {
 public:
  /// Records that have the same come in any order, and must together fit in memory.
  struct Key {
    uint64_t major = 0;
    uint64_t minor = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy sees the 0 that the compiler compares with.
    auto operator<=>(const Key&) const = default;
  };

  struct Record {
    Key key;
    std::string_view bytes;
  };

  /// Some records in their order, which are not none. If those of one major key do not fit in
  /// memory, they are in batches of their own.
  struct Batch {
    std::span<const Record> records;
    bool continues_major = false;  ///< The batch before had the same major key.
    bool ends_major = true;
  };

  /// What is known in advance.
  struct Shape {
    uint64_t highest_major = UINT64_MAX;  ///< No key has a higher one.
    uint64_t records = 0;                 ///< A guess, like the next.
    uint64_t bytes = 0;                   ///< Those of the records, and those that they refer to.
    uint64_t lowest_major = 0;
  };

  class Feeder;

  /// Takes batches on one thread. Its seat's turns are in the order of the batches.
  using Consumer = std::function<void(const Batch&)>;
  using MakeConsumer = std::function<Consumer(Seat&)>;

  RecordSorter(const MemoryBudget& budget, unsigned threads, Shape shape);
  ~RecordSorter();

  /// Each thread, counted from 0, has its own.
  Feeder& feeder(size_t thread);

  /// Once, when no feeder is in use. It may make more consumers than there are threads.
  void drain(const MakeConsumer& make_consumer);

 private:
  /// Precedes a record's bytes on the shelf.
  struct Header {
    Key key;
    uint32_t size;
    uint32_t referred_kib;
  };

  /// Of the records of a bucket.
  struct Summary {
    uint64_t records = 0;
    uint64_t bytes = 0;  ///< With their headers.
    uint64_t referred_kib = 0;
    Key least{UINT64_MAX, UINT64_MAX};  ///< Of each half by itself.
    Key most;

    void add(const Summary& more);
    uint64_t memory() const { return bytes + records * sizeof(Record); }
  };

  struct Bucket {
    Summary summary;
    std::vector<Shelf::Tape> tapes;
    Batch batch;  ///< Without its records.
  };

  /// How keys map to buckets.
  struct Spread {
    uint64_t Key::*half;
    uint64_t least;
    __uint128_t scale;
    size_t buckets;

    size_t bucket_of(Key key) const { return size_t((key.*half - least) * scale >> 64); }
  };

  RecordSorter(const MemoryBudget& budget, unsigned threads, const Summary& expected,
               uint64_t shelf_memory);

  Spread spread_over(const Summary& expected) const;
  std::vector<Bucket> close_buckets();
  bool fits_one_thread(const Summary& summary) const;
  void drain_part(const MakeConsumer& make_consumer, Batch whole);
  void deal_again(const Bucket& bucket, RecordSorter& to);
  void sort_each(std::span<const Bucket> buckets, const MakeConsumer& make_consumer);
  template <typename Visit>
  static size_t for_each_record(std::string_view stored, Visit visit);

  MemoryBudget budget_;
  unsigned threads_;
  uint64_t shelf_memory_;
  uint64_t bucket_target_;  // In bytes.
  Spread spread_;
  Shelf shelf_;
  std::vector<std::unique_ptr<Feeder>> feeders_;  // By thread. Null until it is needed.
};

class RecordSorter::Feeder {
 public:
  explicit Feeder(RecordSorter& sorter);

  /// `referred` is the size of any data that the record only points to. It keeps the work of the
  /// batches even.
  void add(Key key, std::string_view bytes, uint64_t referred = 0) {
    assert(bytes.size() <= UINT32_MAX);
    const auto referred_kib = uint32_t(std::min<uint64_t>(referred >> 10, UINT32_MAX));
    const Header header{key, uint32_t(bytes.size()), referred_kib};
    Open& bucket = buckets_[spread_.bucket_of(key)];
    bucket.summary.add({1, sizeof header + bytes.size(), referred_kib, key, key});
    bucket.writer.append(bytes_of_value(header));
    bucket.writer.append(bytes);
  }

 private:
  friend RecordSorter;

  struct Open {
    Summary summary;
    Shelf::Writer writer;
  };

  Spread spread_;
  std::vector<Open> buckets_;
};

inline void RecordSorter::Summary::add(const Summary& more) {
  records += more.records;
  bytes += more.bytes;
  referred_kib += more.referred_kib;
  least = {std::min(least.major, more.least.major), std::min(least.minor, more.least.minor)};
  most = {std::max(most.major, more.most.major), std::max(most.minor, more.most.minor)};
}

}  // namespace tokmill
