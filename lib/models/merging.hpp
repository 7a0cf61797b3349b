#pragma once

#include <bit>
#include <span>

#include "formats/base/buffer.hpp"
#include "lib/models/merge_table.hpp"

/// Three ways to apply one rule: while any adjacent pair has a merge, merge the pair of the lowest
/// rank, the leftmost among equals. docs/bpe.md has the argument.
namespace tokmill {

constexpr size_t kShortPiece = 64;

/// For 1 to kShortPiece atoms, scanning for the minimum at each step. `first_merge(i)` is the merge
/// of atoms i and i + 1. Returns a bit for each atom that starts a token, whose id is then in
/// `ids`.
template <typename FirstMerge>
uint64_t merge_short(const MergeTable& table, TokenId* ids, size_t size, FirstMerge first_merge) {
  constexpr int32_t kNone = spec::kRankLimit * kShortPiece;
  int32_t order[kShortPiece];  // Of the pair that starts at each atom: its rank, then its place.
  TokenId merged[kShortPiece];
  const auto set_pair = [&](size_t at, Merge merge) {
    order[at] = int32_t(merge.rank * kShortPiece + at);
    merged[at] = merge.merged;
  };
  for (size_t i = 0; i + 1 < size; ++i) set_pair(i, first_merge(i));
  order[size - 1] = kNone;
  uint64_t alive = ~uint64_t{0} >> (64 - size);
  for (;;) {
    int32_t best = kNone;
    for (size_t i = 0; i < size; ++i) best = std::min(best, order[i]);
    if (best >= kNone) return alive;
    const size_t at = size_t(best) % kShortPiece;
    uint64_t after = alive & (~uint64_t{1} << at);
    const auto gone = size_t(std::countr_zero(after));
    alive ^= uint64_t{1} << gone;
    after &= after - 1;
    order[gone] = kNone;
    ids[at] = merged[at];
    set_pair(at, after != 0 ? table.find(ids[at], ids[std::countr_zero(after)]) : Merge{});
    if (at > 0) {
      const auto before = size_t(63 - std::countl_zero(alive << (64 - at) >> (64 - at)));
      set_pair(before, table.find(ids[before], ids[at]));
    }
  }
}

/// For any number of atoms, with a heap. Appends each token's id and the index of its first atom.
void merge_by_heap(const MergeTable& table, std::span<const TokenId> atoms, Buffer<TokenId>& ids,
                   Buffer<uint32_t>& starts);

/// For any number of atoms, in linear time. Appends the ids, and sets `starts` to the index of each
/// token's first atom. `atom_ids` maps an element of `atoms` to its id; null means that it is one.
template <typename Atom>
void merge_long(const MergeTable& table, std::span<const Atom> atoms, const TokenId* atom_ids,
                Buffer<TokenId>& ids, Buffer<uint32_t>& starts);

}  // namespace tokmill
