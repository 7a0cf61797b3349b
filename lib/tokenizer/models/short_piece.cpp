#include "formats/base/bytes.hpp"
#include "lib/models/merging.hpp"

namespace tokmill {
namespace {

using Floats = float __attribute__((vector_size(16)));

Floats lower(Floats a, Floats b) { return a < b ? a : b; }

}  // namespace

void ShortPiece::pair_all(const MergeTable& table) {
  uint32_t likely[kMostAtoms];
  size_t count = 0;
  for (uint32_t i = 0; i + 1 < size_; ++i) {
    order_[i] = kNone;
    likely[count] = i;
    count += table.may_merge(ids_[i], ids_[i + 1]);
  }
  MergeTable::Lookup lookups[kMostAtoms];
  for (size_t i = 0; i < count; ++i) lookups[i] = table.begin(ids_[likely[i]], ids_[likely[i] + 1]);
  for (size_t i = 0; i < count; ++i) set_pair(likely[i], table.finish(lookups[i]));
}

inline uint32_t ShortPiece::lowest_order() const {
  const auto block_at = [&](size_t i) {
    return lower(lower(load<Floats>(order_ + i), load<Floats>(order_ + i + 4)),
                 lower(load<Floats>(order_ + i + 8), load<Floats>(order_ + i + 12)));
  };
  Floats low = block_at(0);
  for (size_t i = kBlock; i < size_; i += kBlock) low = lower(low, block_at(i));
  low = lower(low, Floats{low[2], low[3], low[0], low[1]});
  return std::bit_cast<uint32_t>(std::min(low[0], low[1]));
}

/// Makes the next merge, if there is one, and asks for the merges of the two new pairs.
inline bool ShortPiece::begin_step(const MergeTable& table) {
  const uint32_t best = lowest_order();
  if (best >= kNone) return false;
  const uint32_t at = best % kMostAtoms;
  const uint64_t later = alive_ & (~uint64_t{1} << at);
  const uint64_t earlier = alive_ & ((uint64_t{1} << at) - 1);
  const uint64_t beyond = later & (later - 1);
  order_[std::countr_zero(later)] = kNone;
  alive_ ^= later ^ beyond;
  const TokenId id = ids_[at] = merged_[at];
  // With no bit set, both come out as the spare place.
  const auto after = uint32_t(std::countr_zero(beyond));
  const auto before =
      uint32_t(63 - std::countl_zero(earlier | 1)) + (at == 0) * uint32_t{kMostAtoms};
  changed_[0] = before;
  changed_[1] = at;
  lookups_[0] = table.begin(ids_[before], id);
  lookups_[1] = table.begin(id, ids_[after]);
  return true;
}

inline void ShortPiece::finish_step(const MergeTable& table) {
  set_pair(changed_[0], table.finish(lookups_[0]));
  set_pair(changed_[1], table.finish(lookups_[1]));
}

void ShortPiece::merge(const MergeTable& table, std::span<ShortPiece> pieces) {
  ShortPiece* active[kMostAtOnce];
  size_t count = 0;
  for (ShortPiece& piece : pieces) {
    piece.ids_[kMostAtoms] = kNoToken;
    active[count++] = &piece;
  }
  while (count > 0) {
    size_t left = 0;
    for (ShortPiece* piece : std::span(active, count)) {
      if (piece->begin_step(table)) active[left++] = piece;
    }
    count = left;
    for (ShortPiece* piece : std::span(active, count)) piece->finish_step(table);
  }
}

}  // namespace tokmill
