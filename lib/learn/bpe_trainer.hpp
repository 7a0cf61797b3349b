#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/os/table.hpp"

namespace tokmill {

/// Distinct pieces of text and their counts.
struct CountedPieces {
  /// What BpeTrainer takes for each byte of text, as a rule. Random text can take half as much
  /// again.
  static constexpr uint64_t kMemoryPerByte = 30;
  static constexpr uint64_t kMostBytes = uint64_t{1} << 30;

  struct Piece {
    uint32_t end;
    uint32_t count_index;
  };

  /// Pieces with the same count should come together.
  void add(std::string_view piece, uint64_t count);

  Buffer<char> text;
  Buffer<Piece> pieces;
  std::vector<uint64_t> counts;
};

/// Finds merges as Hugging Face's BpeTrainer does: the most frequent pair first, and of equals the
/// one with the lowest ids. A merge takes time for the places where it applies, and for no others.
///
/// Each place knows the pair that starts there, and each pair lists its places. All of a pair's
/// places arise in the merge that makes its newer token. So a list never grows, a count only falls,
/// and no pair is ever looked up by its tokens.
class BpeTrainer {
 public:
  struct Merge {
    uint32_t left;
    uint32_t right;
  };

  /// `byte_ids` gives the id of each of the 256 bytes.
  BpeTrainer(CountedPieces pieces, std::span<const uint32_t> byte_ids);

  /// Null once every piece is one token.
  const Merge* best();
  /// Applies that merge. No token of the text may have this `id` yet.
  void apply(uint32_t id);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// One byte. A token's first and last have its id, and its first has the rest.
  struct Place {
    uint32_t id;
    uint32_t pair;  // With the next token, or kNone.
    uint32_t count_index;
  };
  struct Pair {
    uint64_t count;
    Merge merge;
    uint32_t begin;  // In `lists_`.
    uint32_t end;
  };
  struct Candidate {
    uint64_t count;  // It may have fallen since.
    uint32_t pair;
  };

  bool is_worse(const Candidate& a, const Candidate& b) const;
  uint32_t pair_for(uint32_t& slot, Merge merge, size_t first_new);
  void set_pair(uint32_t at, uint32_t pair, uint64_t count);
  template <typename Places>
  void list_new_pairs(size_t first_new, const Places& places);

  std::vector<uint64_t> counts_;
  Table<Place> places_;
  Buffer<Pair> pairs_;
  Buffer<uint32_t> lists_;
  Buffer<Candidate> heap_;
  std::vector<uint32_t> sizes_;  // Of each token, in bytes.
  // By the other token's id: the pair that it forms with the newest token, if that pair is new.
  std::vector<uint32_t> with_left_;
  std::vector<uint32_t> with_right_;
  Buffer<uint32_t> changed_;  // The places of the new pairs, in order.
};

}  // namespace tokmill
