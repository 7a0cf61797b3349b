#include "lib/train/word_table.hpp"

#include <algorithm>

#include "formats/base/bytes.hpp"

namespace tokmill {

std::string_view WordTable::word_of(const Slot& slot) const {
  const size_t size = slot.size_plus_one - 1;
  return {size <= sizeof slot.bytes ? slot.bytes : &long_words_[load<size_t>(slot.bytes)], size};
}

size_t WordTable::slot_of(std::string_view word, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    const Slot& slot = slots_[i];
    if (slot.size_plus_one == 0 || (slot.hash == hash && word_of(slot) == word)) return i;
  }
}

uint64_t& WordTable::value_of(std::string_view word, uint32_t hash) {
  if (size_ * 3 > slots_.size() * 2) grow();
  Slot& slot = slots_[slot_of(word, hash)];
  if (slot.size_plus_one != 0) return slot.value;
  ++size_;
  slot.hash = hash;
  slot.size_plus_one = uint32_t(word.size() + 1);
  if (word.size() <= sizeof slot.bytes) {
    word.copy(slot.bytes, word.size());
  } else {
    store(slot.bytes, long_words_.size());
    long_words_.append(word);
  }
  return slot.value;
}

void WordTable::grow() {
  const Table<Slot> old = std::exchange(slots_, Table<Slot>(slots_.size() * 2));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.size_plus_one == 0) continue;
    size_t i = slot.hash & mask;
    while (slots_[i].size_plus_one != 0) i = (i + 1) & mask;
    slots_[i] = slot;
  }
}

template <typename WordAt, typename Visit>
void WordTable::visit_prefetched(size_t count, WordAt word_at, Visit visit) const {
  constexpr size_t kAhead = 16;
  uint32_t hashes[kAhead];
  for (size_t i = 0; i < count + kAhead; ++i) {
    if (i >= kAhead) visit(i - kAhead, hashes[i % kAhead]);
    if (i >= count) continue;
    hashes[i % kAhead] = uint32_t(hash_bytes(word_at(i)));
    __builtin_prefetch(&slots_[hashes[i % kAhead] & (slots_.size() - 1)]);
  }
}

void WordTable::count(std::span<const std::string_view> words) {
  visit_prefetched(
      words.size(), [&](size_t i) { return words[i]; },
      [&](size_t i, uint32_t hash) { ++value_of(words[i], hash); });
}

void WordTable::add(const WordTable& other) {
  // Words come in the order of their slots, and would pile up in a table that is still small.
  while (slots_.size() < other.slots_.size() || (size_ + other.size_) * 10 > slots_.size() * 9)
    grow();
  for (const Slot& slot : other.slots_) {
    if (slot.size_plus_one != 0) value_of(other.word_of(slot), slot.hash) += slot.value;
  }
}

void WordTable::assign(std::span<const Entry> entries) {
  while ((size_ + entries.size()) * 3 > slots_.size() * 2) grow();
  visit_prefetched(
      entries.size(), [&](size_t i) { return entries[i].word; },
      [&](size_t i, uint32_t hash) { value_of(entries[i].word, hash) = entries[i].value; });
}

void WordTable::find(std::span<const std::string_view> words, uint32_t missing,
                     Buffer<uint32_t>& values) const {
  visit_prefetched(
      words.size(), [&](size_t i) { return words[i]; },
      [&](size_t i, uint32_t hash) {
        const Slot& slot = slots_[slot_of(words[i], hash)];
        values.push_back(slot.size_plus_one != 0 ? uint32_t(slot.value) : missing);
      });
}

std::vector<WordTable::Entry> WordTable::entries() const {
  std::vector<Entry> all;
  all.reserve(size_);
  for (const Slot& slot : slots_) {
    if (slot.size_plus_one != 0) all.push_back({word_of(slot), slot.value});
  }
  return all;
}

void sort_by_count(std::vector<WordTable::Entry>& entries) {
  // Most words share a count, and their first bytes settle the order without a trip to memory.
  struct Keyed {
    uint64_t front;
    WordTable::Entry entry;
  };
  std::vector<Keyed> keyed;
  keyed.reserve(entries.size());
  for (const WordTable::Entry& entry : entries) {
    char front[8] = {};
    entry.word.copy(front, sizeof front);
    keyed.push_back({__builtin_bswap64(load<uint64_t>(front)), entry});
  }
  std::sort(keyed.begin(), keyed.end(), [](const Keyed& a, const Keyed& b) {
    if (a.entry.value != b.entry.value) return a.entry.value > b.entry.value;
    return a.front != b.front ? a.front < b.front : a.entry.word < b.entry.word;
  });
  std::transform(keyed.begin(), keyed.end(), entries.begin(),
                 [](const Keyed& k) { return k.entry; });
}

}  // namespace tokmill
