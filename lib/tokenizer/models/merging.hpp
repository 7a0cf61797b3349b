#pragma once

#include <array>
#include <bit>
#include <span>

#include "formats/base/buffer.hpp"
#include "lib/tokenizer/models/merge_table.hpp"

/// Three ways to apply one rule: while any adjacent pair has a merge, merge the pair of the lowest
/// rank, the leftmost among equals. docs/bpe.md has the argument.
namespace tokmill {

/// A piece of few atoms, merged by scanning for the minimum at each step.
class ShortPiece {
 public:
  static constexpr size_t kMostAtoms = 64;
  static constexpr size_t kMostAtOnce = 64;

  /// Starts over with 1 to kMostAtoms atoms. The caller then sets each one's id, and pairs them by
  /// set_pair().
  TokenId* reset(size_t size) {
    size_ = uint32_t(size);
    is_paired_ = true;
    alive_ = ~uint64_t{0} >> (64 - size);
    std::fill_n(order_ + size - 1, kBlock, kNone);
    return ids_;
  }
  /// Sets the merge of the token that starts at atom `at` with the next.
  void set_pair(size_t at, Merge merge) {
    order_[at] = kBias + merge.rank * uint32_t{kMostAtoms} + uint32_t(at);
    merged_[at] = merge.merged;
  }
  /// Starts over with these, which merge() will pair.
  void assign(std::span<const TokenId> atoms) {
    std::copy(atoms.begin(), atoms.end(), reset(atoms.size()));
    is_paired_ = false;
  }

  /// Merges up to kMostAtOnce pieces. Each step of one waits for memory, so they take turns.
  static void merge(const MergeTable& table, std::span<ShortPiece> pieces);

  /// Calls `visit(id, first_atom)` for each token.
  template <typename Visit>
  void for_each_token(Visit&& visit) const {
    for (uint64_t rest = alive_; rest != 0; rest &= rest - 1) {
      const auto at = uint32_t(std::countr_zero(rest));
      visit(ids_[at], at);
    }
  }

 private:
  static constexpr size_t kBlock = 16;  // How many orders are compared without a branch.
  /// Makes every order a normal positive float. Those compare as their bits do, and every vector
  /// unit can take the minimum of floats.
  static constexpr uint32_t kBias = 1 << 23;
  static constexpr uint32_t kNone = kBias + spec::kRankLimit * kMostAtoms;

  /// A new pair that may have a merge.
  struct Question {
    MergeTable::Lookup lookup;
    ShortPiece* piece;
    size_t at;
  };

  static void pair_all(const MergeTable& table, std::span<ShortPiece> pieces);
  uint32_t lowest_order() const;
  void make_merge(uint32_t at, const MergeTable& table, Question*& questions);
  void pair_up(uint32_t left, uint32_t right, const MergeTable& table, Question*& questions);
  static void answer(const MergeTable& table, std::span<Question> questions);

  uint64_t alive_;  // The atoms that start a token.
  uint32_t size_;
  bool is_paired_;
  // By atom, with a spare place that stands for the nothing beyond either end.
  TokenId ids_[kMostAtoms + 1];
  TokenId merged_[kMostAtoms + 1];
  uint32_t order_[kMostAtoms + kBlock];  // A pair's rank, then its place.
};

/// For any number of atoms, with a heap. Appends each token's id and the index of its first atom.
void merge_by_heap(const MergeTable& table, std::span<const TokenId> atoms, Buffer<TokenId>& ids,
                   Buffer<uint32_t>& starts);

/// The ids of single bytes, and the merges of each two, which spare the first lookups of a piece.
class ByteAtoms {
 public:
  ByteAtoms(const MergeTable& table, const std::array<TokenId, 256>& ids);
  /// For a TableStore to fill.
  ByteAtoms() = default;

  std::span<const TokenId, 256> ids() const { return ids_; }

  /// Fills and pairs `out`, with 1 to kMostAtoms bytes.
  void load(std::string_view bytes, ShortPiece& out) const {
    TokenId* ids = out.reset(bytes.size());
    ids[0] = ids_[uint8_t(bytes[0])];
    for (size_t i = 1; i < bytes.size(); ++i) {
      ids[i] = ids_[uint8_t(bytes[i])];
      out.set_pair(i - 1, pairs_[uint8_t(bytes[i - 1]) + 256U * uint8_t(bytes[i])]);
    }
  }

  static auto members(auto& self) { return std::tie(self.ids_, self.pairs_); }

 private:
  std::array<TokenId, 256> ids_{};
  Frozen<Merge> pairs_;
};

/// For any number of atoms, in linear time. Appends the ids, and sets `starts` to the index of each
/// token's first atom.
void merge_long(const MergeTable& table, std::span<const TokenId> atoms, Buffer<TokenId>& ids,
                Buffer<uint32_t>& starts);
void merge_long(const MergeTable& table, const ByteAtoms& atoms, std::string_view bytes,
                Buffer<TokenId>& ids, Buffer<uint32_t>& starts);

}  // namespace tokmill
