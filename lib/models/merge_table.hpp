#pragma once

#include <span>

#include "formats/base/table.hpp"
#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// What two adjacent tokens merge into, and when.
struct Merge {
  uint32_t rank = spec::kRankLimit;
  TokenId merged = kNoToken;

  bool exists() const { return rank < spec::kRankLimit; }
};

/// Pairs of ids to their merges. Immutable.
class MergeTable {
 public:
  /// Of a pair that is listed twice, the later entry counts.
  explicit MergeTable(std::span<const spec::Merge> merges);

  Merge find(TokenId left, TokenId right) const {
    const Slot& slot = slots_[slot_of(key_of(left, right))];
    return slot.key != 0 ? slot.merge : Merge{};
  }

 private:
  struct Slot {
    uint64_t key;  // Zero when free.
    Merge merge;
  };

  static uint64_t key_of(TokenId left, TokenId right) { return ~(uint64_t{left} << 32 | right); }

  size_t slot_of(uint64_t key) const {
    size_t i = key * 0x9E3779B97F4A7C15 >> shift_;
    while (slots_[i].key != key && slots_[i].key != 0) i = (i + 1) & (slots_.size() - 1);
    return i;
  }

  Table<Slot> slots_;
  int shift_;
};

}  // namespace tokmill
