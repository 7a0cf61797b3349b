#include "lib/learn/bpe_trainer.hpp"

#include <tuple>

namespace tokmill {

void CountedPieces::add(std::string_view piece, uint64_t count) {
  if (counts.empty() || counts.back() != count) counts.push_back(count);
  text.append(piece);
  pieces.push_back({uint32_t(text.size()), uint32_t(counts.size() - 1)});
}

BpeTrainer::BpeTrainer(CountedPieces pieces, std::span<const uint32_t> byte_ids)
    : counts_(std::move(pieces.counts)),
      places_(pieces.text.size() + 1),
      sizes_(*std::max_element(byte_ids.begin(), byte_ids.end()) + 1, 1) {
  places_[0] = {byte_ids[0], kNone, 0};  // So that every piece has a token before it.
  std::vector<uint32_t> byte_pairs(size_t{256} * 256, kNone);
  for (uint32_t at = 0; const auto [end, count_index] : pieces.pieces) {
    for (; at < end; ++at) {
      const auto byte = uint8_t(pieces.text[at]);
      places_[at + 1] = {byte_ids[byte], kNone, count_index};
      if (at + 1 == end) continue;
      const auto next = uint8_t(pieces.text[at + 1]);
      set_pair(at + 1,
               pair_for(byte_pairs[byte * 256U + next], {byte_ids[byte], byte_ids[next]}, 0),
               counts_[count_index]);
    }
  }
  pieces = {};
  list_new_pairs(0, [&](auto visit) {
    for (uint32_t at = 0; at < places_.size(); ++at) visit(at);
  });
}

bool BpeTrainer::is_worse(const Candidate& a, const Candidate& b) const {
  if (a.count != b.count) return a.count < b.count;
  const Merge& first = pairs_[a.pair].merge;
  const Merge& second = pairs_[b.pair].merge;
  return std::tie(first.left, first.right) > std::tie(second.left, second.right);
}

/// The pair that `slot` names, unless that is from before `first_new`.
uint32_t BpeTrainer::pair_for(uint32_t& slot, Merge merge, size_t first_new) {
  if (slot == kNone || slot < first_new) {
    slot = uint32_t(pairs_.size());
    pairs_.push_back({0, merge, 0, 0});
  }
  return slot;
}

void BpeTrainer::set_pair(uint32_t at, uint32_t pair, uint64_t count) {
  const uint32_t old = std::exchange(places_[at].pair, pair);
  if (old != kNone) pairs_[old].count -= count;
  if (pair != kNone) pairs_[pair].count += count;
}

/// `places(visit)` gives all their places, in order and once each, and maybe others.
template <typename Places>
void BpeTrainer::list_new_pairs(size_t first_new, const Places& places) {
  const auto for_each_new = [&](auto visit) {
    places([&](uint32_t at) {
      if (const uint32_t pair = places_[at].pair; pair != kNone && pair >= first_new)
        visit(pairs_[pair], at);
    });
  };
  for_each_new([](Pair& pair, uint32_t /*at*/) { ++pair.end; });
  for (size_t i = first_new; i < pairs_.size(); ++i) {
    Pair& pair = pairs_[i];
    pair.begin = uint32_t(lists_.size());
    lists_.resize(pair.begin + std::exchange(pair.end, pair.begin));
    if (pair.count == 0) continue;
    heap_.push_back({pair.count, uint32_t(i)});
    std::push_heap(heap_.begin(), heap_.end(), [&](auto& a, auto& b) { return is_worse(a, b); });
  }
  for_each_new([&](Pair& pair, uint32_t at) { lists_[pair.end++] = at; });
}

const BpeTrainer::Merge* BpeTrainer::best() {
  const auto order = [&](auto& a, auto& b) { return is_worse(a, b); };
  while (!heap_.empty()) {
    const Pair& pair = pairs_[heap_[0].pair];
    if (pair.count == heap_[0].count) return &pair.merge;
    std::pop_heap(heap_.begin(), heap_.end(), order);
    heap_.back().count = pair.count;
    if (pair.count > 0) {
      std::push_heap(heap_.begin(), heap_.end(), order);
    } else {
      heap_.resize(heap_.size() - 1);
    }
  }
  return nullptr;
}

void BpeTrainer::apply(uint32_t id) {
  const uint32_t index = heap_[0].pair;
  const Pair merged = pairs_[index];
  const uint32_t left_size = sizes_[merged.merge.left];
  const uint32_t size = left_size + sizes_[merged.merge.right];
  sizes_.resize(std::max<size_t>(sizes_.size(), id + 1));
  sizes_[id] = size;
  with_left_.resize(sizes_.size(), kNone);
  with_right_.resize(sizes_.size(), kNone);

  const size_t first_new = pairs_.size();
  changed_.recycle();
  for (uint32_t i = merged.begin; i < merged.end; ++i) {
    __builtin_prefetch(&places_[lists_[std::min(i + 8, merged.end - 1)]]);
    const uint32_t at = lists_[i];
    if (places_[at].pair != index) continue;
    const uint64_t count = counts_[places_[at].count_index];
    const uint32_t left = places_[at - 1].id;
    if (const uint32_t before = at - sizes_[left]; places_[before].pair != kNone) {
      set_pair(before, pair_for(with_left_[left], {left, id}, first_new), count);
      if (left != id) changed_.push_back(before);
    }
    const bool ends_piece = places_[at + left_size].pair == kNone;
    const uint32_t right = ends_piece ? 0 : places_[at + size].id;
    set_pair(at + left_size, kNone, count);
    set_pair(at, ends_piece ? kNone : pair_for(with_right_[right], {id, right}, first_new), count);
    changed_.push_back(at);
    places_[at].id = places_[at + size - 1].id = id;
  }
  list_new_pairs(first_new,
                 [&](auto visit) { std::for_each(changed_.begin(), changed_.end(), visit); });
}

}  // namespace tokmill
