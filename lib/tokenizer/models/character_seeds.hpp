#pragma once

#include <bitset>
#include <string_view>
#include <vector>

#include "lib/tokenizer/models/merge_table.hpp"

namespace tokmill {

/// The merges by which a neighbouring byte could take a token from a character's edge. Immutable.
class EdgeThreats {
 public:
  /// The first and last byte of a token.
  struct Edges {
    uint8_t first;
    uint8_t last;
    bool is_short;  ///< False only if it has more than three bytes.
  };

  /// A merge of a short token with a neighbour that has this byte on the facing side.
  struct Threat {
    uint32_t rank;
    uint8_t byte;
  };

  /// Each token's threats from one side.
  struct Side {
    std::vector<uint32_t> starts;  ///< By id, and then the end.
    std::vector<Threat> all;

    void mark(TokenId id, uint32_t highest_rank, std::bitset<256>& bytes) const;
  };

  /// `edges` go by id.
  EdgeThreats(const MergeTable& table, std::span<const Edges> edges);

  Side from_left;
  Side from_right;
};

/// Lets byte-level BPE start a character of two or three bytes as the tokens that it makes by
/// itself, wherever the bytes beside it provably cannot get in first. That spares most of the
/// merges in Chinese, Japanese and Korean. docs/bpe.md has the argument. For one thread: it learns
/// characters as it meets them.
class CharacterSeeds {
 public:
  /// All three must outlive it.
  CharacterSeeds(const MergeTable& table, std::span<const TokenId, 256> byte_ids,
                 const EdgeThreats& threats)
      : table_(table), byte_ids_(byte_ids), threats_(threats) {}

  /// Writes atoms whose encoding is that of the piece, which is valid UTF-8, and returns their end.
  /// `out` needs room for one more than the piece has bytes.
  TokenId* write_atoms(std::string_view piece, TokenId* out);

 private:
  struct Seed {
    TokenId ids[3];
    uint32_t count;
    std::bitset<256> not_after;
    std::bitset<256> not_before;
  };

  uint32_t learn(std::string_view character);

  const MergeTable& table_;
  std::span<const TokenId, 256> byte_ids_;
  const EdgeThreats& threats_;
  std::vector<uint16_t> by_character_ = std::vector<uint16_t>(0x10000);  // 0 until it is learned.
  std::vector<Seed> seeds_{1};
};

}  // namespace tokmill
