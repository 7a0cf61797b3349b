#include "lib/models/merging.hpp"

#include <functional>
#include <queue>
#include <vector>

namespace tokmill {
namespace {

/// The BPE of a stretch of a long piece, taken by itself.
class Window {
 public:
  template <typename Atom>
  void encode(const MergeTable& table, std::span<const Atom> text, const TokenId* atom_ids) {
    atoms_.resize(text.size());
    for (size_t i = 0; i < text.size(); ++i) atoms_[i] = atom_ids ? atom_ids[text[i]] : text[i];
    ids.clear();
    starts.clear();
    if (text.size() > ShortPiece::kMostAtoms) return merge_by_heap(table, atoms_, ids, starts);
    ShortPiece piece;
    std::copy(atoms_.begin(), atoms_.end(), piece.reset(atoms_.size()));
    piece.pair_all(table);
    ShortPiece::merge(table, {&piece, 1});
    piece.for_each_token([&](TokenId id, uint32_t start) {
      ids.push_back(id);
      starts.push_back(start);
    });
  }

  size_t first_token_size() const { return starts.size() > 1 ? starts[1] : atoms_.size(); }

  Buffer<TokenId> ids;
  Buffer<uint32_t> starts;

 private:
  Buffer<TokenId> atoms_;
};

}  // namespace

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

/// Keeps the BPE of a growing prefix. Each step reopens the last few tokens and encodes them with
/// more text. If the first of them comes out as it was, it still fits the token before it, and the
/// two results join. If not, the step reopens twice as many.
template <typename Atom>
void merge_long(const MergeTable& table, std::span<const Atom> atoms, const TokenId* atom_ids,
                Buffer<TokenId>& ids, Buffer<uint32_t>& starts) {
  const size_t base = ids.size();
  starts.clear();
  Window window;
  size_t done = 0;
  for (size_t reopened = 2; done < atoms.size();) {
    const size_t kept = starts.size() - std::min(reopened, starts.size());
    const size_t from = kept > 0 ? starts[kept] : 0;
    // Taking as much new text as old pays for the old.
    const size_t size =
        std::min(std::max(ShortPiece::kMostAtoms, 2 * (done - from)), atoms.size() - from);
    window.encode(table, atoms.subspan(from, size), atom_ids);
    if (kept > 0 && from + window.first_token_size() != starts[kept + 1]) {
      reopened *= 2;
      continue;
    }
    ids.resize(base + kept);
    ids.append(window.ids);
    starts.resize(kept);
    for (const uint32_t start : window.starts) starts.push_back(uint32_t(from + start));
    done = from + size;
    reopened = 2;
  }
}

template void merge_long(const MergeTable&, std::span<const uint8_t>, const TokenId*,
                         Buffer<TokenId>&, Buffer<uint32_t>&);
template void merge_long(const MergeTable&, std::span<const TokenId>, const TokenId*,
                         Buffer<TokenId>&, Buffer<uint32_t>&);

}  // namespace tokmill
