#include "formats/tokenizer/vocabulary.hpp"

#include <bit>
#include <cassert>
#include <utility>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {

void Vocabulary::reserve(size_t tokens) {
  assert(!is_frozen());
  const size_t needed = std::bit_ceil(tokens + tokens / 2 + 1);
  if (needed <= slots_.size()) return;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(needed))) {
    if (slot.id != kNoToken) slots_[slot_of(text(slot.extent), slot.hash)] = slot;
  }
}

size_t Vocabulary::slot_of(std::string_view token, uint32_t hash) const {
  const std::span<const Slot> all = slots();
  const size_t mask = all.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    const Slot& slot = all[i];
    if (slot.id == kNoToken || (slot.hash == hash && text(slot.extent) == token)) return i;
  }
}

void Vocabulary::add(std::string_view token, uint64_t id) {
  if (id >= kIdLimit) {
    throw Error("token {} has id {}, and ids must be below {}", quote(token), id, kIdLimit);
  }
  reserve(size_ + 1);
  const Extent extent{uint32_t(arena_.size()), uint32_t(token.size())};
  const auto hash = uint32_t(hash_bytes(token));
  Slot& slot = slots_[slot_of(token, hash)];
  size_ += slot.id == kNoToken;
  slot = {hash, TokenId(id), extent};
  longest_ = std::max(longest_, token.size());
  arena_ += token;
  if (id >= by_id_.size()) by_id_.resize(id + 1);
  ids_are_unique_ &= by_id_[id].size == 0;
  by_id_[id] = extent;
}

void Vocabulary::freeze() {
  if (is_frozen()) return;
  frozen_ = {tokmill::freeze(std::move(arena_)), tokmill::freeze(std::move(by_id_)),
             tokmill::freeze(std::move(slots_))};
}

TokenId Vocabulary::find(std::string_view token) const {
  return slots()[slot_of(token, uint32_t(hash_bytes(token)))].id;
}

void Vocabulary::find_all(std::span<const std::string_view> tokens, TokenId* ids) const {
  const std::span<const Slot> all = slots();
  const size_t mask = all.size() - 1;
  // Until the last loop, `ids` holds the hashes.
  for (size_t i = 0; i < tokens.size(); ++i) {
    ids[i] = uint32_t(hash_bytes(tokens[i]));
    __builtin_prefetch(&all[ids[i] & mask]);
  }
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Slot& home = all[ids[i] & mask];
    __builtin_prefetch(arena() + size_t{home.extent.offset} * (home.hash == ids[i]));
  }
  for (size_t i = 0; i < tokens.size(); ++i) ids[i] = all[slot_of(tokens[i], ids[i])].id;
}

}  // namespace tokmill
