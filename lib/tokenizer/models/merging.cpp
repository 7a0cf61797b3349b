#include "lib/tokenizer/models/merging.hpp"

#include <functional>
#include <queue>
#include <vector>

namespace tokmill {

ByteAtoms::ByteAtoms(const MergeTable& table, const std::array<TokenId, 256>& ids) : ids_(ids) {
  std::vector<Merge> pairs(size_t{256} * 256);
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = table.find(ids_[i % 256], ids_[i / 256]);
  pairs_ = freeze(std::move(pairs));
}

void merge_by_heap(const MergeTable& table, std::span<const TokenId> atoms, Buffer<TokenId>& ids,
                   Buffer<uint32_t>& starts) {
  struct Node {
    TokenId id;
    uint32_t previous;
    uint32_t next;
    Merge with_next;
  };
  const auto size = uint32_t(atoms.size());
  std::vector<Node> nodes(size);
  for (uint32_t i = 0; i < size; ++i) nodes[i] = {atoms[i], i - 1, i + 1, {}};

  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> queue;  // Rank, then place.
  const auto pair_up = [&](uint32_t at) {
    Node& node = nodes[at];
    node.with_next = node.next < size ? table.find(node.id, nodes[node.next].id) : Merge{};
    if (node.with_next.exists()) queue.push(uint64_t{node.with_next.rank} << 32 | at);
  };
  for (uint32_t i = 0; i < size; ++i) pair_up(i);
  while (!queue.empty()) {
    const uint64_t top = queue.top();
    queue.pop();
    const auto at = uint32_t(top);
    Node& node = nodes[at];
    if (node.with_next.rank != top >> 32) continue;  // The pair has changed since.
    nodes[node.next].with_next = {};
    node.id = node.with_next.merged;
    node.next = nodes[node.next].next;
    if (node.next < size) nodes[node.next].previous = at;
    pair_up(at);
    if (at > 0) pair_up(node.previous);
  }
  for (uint32_t at = 0; at < size; at = nodes[at].next) {
    ids.push_back(nodes[at].id);
    starts.push_back(at);
  }
}

}  // namespace tokmill
