#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "formats/base/table.hpp"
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

  /// Either id may be kNoToken, but not both.
  Lookup begin(TokenId left, TokenId right) const {
    const uint64_t key = ~(uint64_t{left} << 32 | right);
    const Bucket* bucket = &buckets_[(key * 0x9E3779B97F4A7C15 >> 32) * buckets_.size() >> 32];
    __builtin_prefetch(bucket);
    return {key, bucket};
  }

  /// Whether a pair merges is as good as random, so this does not branch on it.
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

  /// False for most pairs that have no merge, if the left token has few. It reads far less memory
  /// than a lookup.
  bool may_merge(TokenId left, TokenId right) const {
    return (followers_[std::min<size_t>(left, followers_.size() - 1)] & bit_of(right)) != 0;
  }

  Merge find(TokenId left, TokenId right) const { return finish(begin(left, right)); }

  /// Calls `visit(left, right, merge)` for each, in no useful order.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const Bucket& bucket : buckets_) {
      for (size_t way = 0; way < kWays && bucket.keys[way] != 0; ++way)
        visit(TokenId(~bucket.keys[way] >> 32), TokenId(~bucket.keys[way]), bucket.merges[way]);
    }
  }

 private:
  static uint64_t bit_of(TokenId id) { return uint64_t{1} << (id * 0x9E3779B1U >> 26); }

  const Bucket* next(const Bucket* bucket) const {
    return bucket + 1 != buckets_.end() ? bucket + 1 : buckets_.begin();
  }

  Table<Bucket> buckets_;
  std::vector<uint64_t> followers_;  // By left token, the bits of the right ones. The last is 0.
};

}  // namespace tokmill
