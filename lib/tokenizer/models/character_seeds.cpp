#include "lib/tokenizer/models/character_seeds.hpp"

#include <algorithm>
#include <numeric>

#include "formats/base/utf8.hpp"

namespace tokmill {

EdgeThreats::EdgeThreats(const MergeTable& table, std::span<const Edges> edges) {
  std::vector<std::pair<TokenId, Threat>> found[2];
  table.for_each([&](TokenId left, TokenId right, Merge merge) {
    // Only a token with a byte beyond ASCII on that side can be the edge of such a character.
    if (edges[right].is_short && edges[right].first >= 0x80)
      found[0].push_back({right, {merge.rank, edges[left].last}});
    if (edges[left].is_short && edges[left].last >= 0x80)
      found[1].push_back({left, {merge.rank, edges[right].first}});
  });
  for (size_t side = 0; side < 2; ++side) {
    Side& threats = side == 0 ? from_left : from_right;
    threats.starts.resize(edges.size() + 1);
    for (const auto& [id, threat] : found[side]) ++threats.starts[id];
    std::partial_sum(threats.starts.begin(), threats.starts.end(), threats.starts.begin());
    threats.all.resize(found[side].size());
    for (const auto& [id, threat] : found[side]) threats.all[--threats.starts[id]] = threat;
  }
}

void EdgeThreats::Side::mark(TokenId id, uint32_t highest_rank, std::bitset<256>& bytes) const {
  for (uint32_t i = starts[id]; i < starts[id + 1]; ++i) {
    if (all[i].rank <= highest_rank) bytes[all[i].byte] = true;
  }
}

uint32_t CharacterSeeds::learn(std::string_view character) {
  Seed& seed = seeds_.emplace_back(Seed{{}, uint32_t(character.size())});
  for (size_t i = 0; i < character.size(); ++i) seed.ids[i] = byte_ids_[uint8_t(character[i])];
  const auto guard_edges = [&](uint32_t rank) {
    threats_.from_left.mark(seed.ids[0], rank, seed.not_after);
    threats_.from_right.mark(seed.ids[seed.count - 1], rank, seed.not_before);
  };
  uint32_t highest = 0;
  while (seed.count > 1) {
    const Merge first = table_.find(seed.ids[0], seed.ids[1]);
    const Merge second = seed.count > 2 ? table_.find(seed.ids[1], seed.ids[2]) : Merge();
    if (!first.exists() && !second.exists()) break;
    const uint32_t rank = std::min(first.rank, second.rank);
    guard_edges(rank);
    highest = std::max(highest, rank);
    seed.ids[0] = first.rank == rank ? first.merged : seed.ids[0];
    seed.ids[1] = first.rank == rank ? seed.ids[2] : second.merged;
    --seed.count;
  }
  if (seed.count < character.size()) guard_edges(highest);
  return uint32_t(seeds_.size() - 1);
}

TokenId* CharacterSeeds::write_atoms(std::string_view piece, TokenId* out) {
  for (size_t at = 0; at < piece.size();) {
    const auto [code, size] = utf8::decode(&piece[at]);
    const size_t end = at + size;
    if (size == 2 || size == 3) {
      if (by_character_[code] == 0) [[unlikely]]
        by_character_[code] = uint16_t(learn(piece.substr(at, size)));
      const Seed& seed = seeds_[by_character_[code]];
      if (!(at > 0 && seed.not_after[uint8_t(piece[at - 1])]) &&
          !(end < piece.size() && seed.not_before[uint8_t(piece[end])])) {
        std::copy_n(seed.ids, 3, out);
        out += seed.count;
        at = end;
      }
    }
    for (; at < end; ++at) *out++ = byte_ids_[uint8_t(piece[at])];
  }
  return out;
}

}  // namespace tokmill
