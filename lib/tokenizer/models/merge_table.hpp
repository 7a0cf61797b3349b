#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "formats/base/frozen.hpp"
#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// What two adjacent tokens merge into, and when.
struct Merge {
  uint32_t rank = spec::kRankLimit;  ///< Below twice that limit.
  TokenId merged = kNoToken;

  bool exists() const { return rank < spec::kRankLimit; }
};

/// Pairs of ids to their merges. Immutable. A lookup nearly always reads one cache line, and can be
/// begun well before its answer is needed.
class MergeTable {
  static constexpr size_t kWays = 4;

  struct alignas(64) Bucket {
    uint64_t keys[kWays];  // Zero when free. A full bucket overflows into the next.
    Merge merges[kWays];
  };

 public:
  struct Lookup {
    uint64_t key;
    const Bucket* bucket;
  };

  /// Of a pair that is listed twice, the later entry counts.
  explicit MergeTable(std::span<const spec::Merge> merges);
  /// For a TableStore to fill.
  MergeTable() = default;

  /// Either id may be kNoToken, but not both.
  static uint64_t key_of(TokenId left, TokenId right) { return ~(uint64_t{left} << 32 | right); }

  /// False for nearly all pairs that have no merge. It reads a filter that is small enough to stay
  /// in the CPU's caches, as the table is not.
  bool may_have(uint64_t key) const {
    const uint64_t hash = hash_of(key);
    const uint64_t word = filter_[place_of(hash, filter_.size())];
    return (word >> first_bit_of(hash) & word >> second_bit_of(hash) & 1) != 0;
  }

  Lookup begin(uint64_t key) const {
    const Bucket* bucket = &buckets_[place_of(hash_of(key), buckets_.size())];
    __builtin_prefetch(bucket);
    return {key, bucket};
  }

  /// Which way has the pair is as good as random, so this does not branch on it.
  Merge finish(Lookup lookup) const {
    for (auto [key, bucket] = lookup;; bucket = next(bucket)) {
      const uint64_t* keys = bucket->keys;
      const size_t way = (keys[1] == key) + 2 * (keys[2] == key) + 3 * (keys[3] == key);
      const uint32_t missing = keys[way] != key;
      if ((keys[kWays - 1] & (uint64_t{0} - missing)) != 0) [[unlikely]]
        continue;
      return {bucket->merges[way].rank | missing * spec::kRankLimit, bucket->merges[way].merged};
    }
  }

  Merge find(TokenId left, TokenId right) const {
    const uint64_t key = key_of(left, right);
    return may_have(key) ? finish(begin(key)) : Merge();
  }

  /// Calls `visit(left, right, merge)` for each, in no useful order.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const Bucket& bucket : buckets_) {
      for (size_t way = 0; way < kWays && bucket.keys[way] != 0; ++way)
        visit(TokenId(~bucket.keys[way] >> 32), TokenId(~bucket.keys[way]), bucket.merges[way]);
    }
  }

  static auto members(auto& self) { return std::tie(self.buckets_, self.filter_); }

 private:
  static uint64_t hash_of(uint64_t key) { return key * 0x9E3779B97F4A7C15; }
  static size_t place_of(uint64_t hash, size_t size) { return (hash >> 32) * size >> 32; }
  static unsigned first_bit_of(uint64_t hash) { return (hash >> 32) % 64; }
  static unsigned second_bit_of(uint64_t hash) { return (hash >> 38) % 64; }

  const Bucket* next(const Bucket* bucket) const {
    return bucket != &buckets_.back() ? bucket + 1 : buckets_.data();
  }

  Frozen<Bucket> buckets_;
  Frozen<uint64_t> filter_;  // Each pair sets two bits of one word.
};

}  // namespace tokmill
