#pragma once

#include <bitset>
#include <string_view>
#include <vector>

#include "lib/models/merge_table.hpp"

namespace tokmill {

/// Lets byte-level BPE start a character of two or three bytes as the tokens that it makes by
/// itself, wherever the bytes beside it provably cannot get in first. That spares most of the
/// merges in Chinese, Japanese and Korean. docs/bpe.md has the argument. For one thread: it learns
/// characters as it meets them.
class CharacterSeeds {
 public:
  /// The first and last byte of a token.
  struct Edges {
    uint8_t first;
    uint8_t last;
    bool is_short;  ///< False only if it has more than three bytes.
  };

  /// `edges` go by id. The table and the byte ids must outlive it.
  CharacterSeeds(const MergeTable& table, std::span<const TokenId, 256> byte_ids,
                 std::span<const Edges> edges);

  /// Writes atoms whose encoding is that of the piece, which is valid UTF-8, and returns their end.
  /// `out` needs room for one more than the piece has bytes.
  TokenId* write_atoms(std::string_view piece, TokenId* out);

 private:
  /// A merge of a short token with a neighbour that has this byte on the facing side.
  struct Threat {
    uint32_t rank;
    uint8_t byte;
  };
  /// Each token's threats from one side.
  struct Threats {
    std::vector<uint32_t> starts;  // By id, and then the end.
    std::vector<Threat> all;

    void mark(TokenId id, uint32_t highest_rank, std::bitset<256>& bytes) const;
  };
  struct Seed {
    TokenId ids[3];
    uint32_t count;
    std::bitset<256> not_after;
    std::bitset<256> not_before;
  };

  uint32_t learn(std::string_view character);

  const MergeTable& table_;
  std::span<const TokenId, 256> byte_ids_;
  Threats from_left_;
  Threats from_right_;
  std::vector<uint16_t> by_character_ = std::vector<uint16_t>(0x10000);  // 0 until it is learned.
  std::vector<Seed> seeds_{1};
};

}  // namespace tokmill
