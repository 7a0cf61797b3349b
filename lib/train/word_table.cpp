#include "lib/train/word_table.hpp"

#include <algorithm>
#include <thread>

#include "formats/base/bytes.hpp"

namespace tokmill {
namespace {

template <typename T, typename Less>
void sort_in_parallel(std::span<T> values, unsigned threads, Less less) {
  if (threads < 2 || values.size() < 4096) return std::sort(values.begin(), values.end(), less);
  const size_t half = values.size() / 2;
  std::nth_element(values.begin(), values.begin() + ptrdiff_t(half), values.end(), less);
  const std::jthread other([=] { sort_in_parallel(values.first(half), threads / 2, less); });
  sort_in_parallel(values.subspan(half), threads - threads / 2, less);
}

}  // namespace

inline WordTable::Key WordTable::key_of(std::string_view word) {
  const size_t size = word.size();
  const char* at = word.data();
  if (size > sizeof(Key::bytes)) [[unlikely]]
    return {uint32_t(hash_bytes(word)), uint32_t(size + 1), {}};
  // Loads that overlap, so as not to read past the word.
  uint64_t low = 0;
  uint64_t high = 0;
  if (size > 8) {
    low = load<uint64_t>(at);
    high = load<uint64_t>(at + size - 8) >> 8 * (16 - size);
  } else if (size >= 4) {
    low = load<uint32_t>(at) | uint64_t{load<uint32_t>(at + size - 4)} << 8 * (size - 4);
  } else if (size > 0) {
    for (const size_t i : {size_t{0}, size / 2, size - 1}) low |= uint64_t{uint8_t(at[i])} << 8 * i;
  }
  const uint64_t mixed = (low * 0x9E3779B97F4A7C15 ^ high * 0xD6E8FEB86659FD93) + size;
  return {
      uint32_t((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> 32), uint32_t(size + 1), {low, high}};
}

std::string_view WordTable::word_of(const Key& key) const {
  const size_t size = key.size_plus_one - 1;
  return {size <= sizeof key.bytes ? reinterpret_cast<const char*>(key.bytes)
                                   : &long_words_[key.bytes[0]],
          size};
}

inline size_t WordTable::slot_of(std::string_view word, const Key& key) const {
  const size_t mask = slots_.size() - 1;
  for (size_t i = key.hash & mask;; i = (i + 1) & mask) {
    const Key& held = slots_[i].key;
    if (held.size_plus_one == 0) return i;
    if (held.hash != key.hash || held.size_plus_one != key.size_plus_one) continue;
    const bool fits = word.size() <= sizeof key.bytes;
    if (fits ? held.bytes[0] == key.bytes[0] && held.bytes[1] == key.bytes[1]
             : word_of(held) == word)
      return i;
  }
}

inline uint64_t& WordTable::value_of(std::string_view word, const Key& key) {
  if (size_ * 3 > slots_.size() * 2) grow();
  Slot& slot = slots_[slot_of(word, key)];
  if (slot.key.size_plus_one != 0) return slot.value;
  ++size_;
  slot.key = key;
  if (word.size() > sizeof key.bytes) {
    slot.key.bytes[0] = long_words_.size();
    long_words_.append(word);
  }
  return slot.value;
}

void WordTable::grow() {
  const Table<Slot> old = std::exchange(slots_, Table<Slot>(slots_.size() * 2));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.key.size_plus_one == 0) continue;
    size_t i = slot.key.hash & mask;
    while (slots_[i].key.size_plus_one != 0) i = (i + 1) & mask;
    slots_[i] = slot;
  }
}

template <typename WordAt, typename Visit>
void WordTable::visit_prefetched(size_t count, WordAt word_at, Visit visit) const {
  constexpr size_t kAhead = 16;
  Key keys[kAhead];
  for (size_t i = 0; i < count + kAhead; ++i) {
    if (i >= kAhead) visit(i - kAhead, keys[i % kAhead]);
    if (i >= count) continue;
    keys[i % kAhead] = key_of(word_at(i));
    __builtin_prefetch(&slots_[keys[i % kAhead].hash & (slots_.size() - 1)]);
  }
}

void WordTable::count(std::span<const std::string_view> words) {
  visit_prefetched(
      words.size(), [&](size_t i) { return words[i]; },
      [&](size_t i, const Key& key) { ++value_of(words[i], key); });
}

void WordTable::add(const WordTable& other) {
  // Words come in the order of their slots, and would pile up in a table that is still small.
  while (slots_.size() < other.slots_.size() || (size_ + other.size_) * 10 > slots_.size() * 9)
    grow();
  for (const Slot& slot : other.slots_) {
    if (slot.key.size_plus_one != 0) value_of(other.word_of(slot.key), slot.key) += slot.value;
  }
}

void WordTable::assign(std::span<const Entry> entries) {
  while ((size_ + entries.size()) * 3 > slots_.size() * 2) grow();
  visit_prefetched(
      entries.size(), [&](size_t i) { return entries[i].word; },
      [&](size_t i, const Key& key) { value_of(entries[i].word, key) = entries[i].value; });
}

void WordTable::find(std::span<const std::string_view> words, uint32_t missing,
                     Buffer<uint32_t>& values) const {
  visit_prefetched(
      words.size(), [&](size_t i) { return words[i]; },
      [&](size_t i, const Key& key) {
        const Slot& slot = slots_[slot_of(words[i], key)];
        values.push_back(slot.key.size_plus_one != 0 ? uint32_t(slot.value) : missing);
      });
}

std::vector<WordTable::Entry> WordTable::entries() const {
  std::vector<Entry> all;
  all.reserve(size_);
  for (const Slot& slot : slots_) {
    if (slot.key.size_plus_one != 0) all.push_back({word_of(slot.key), slot.value});
  }
  return all;
}

void sort_by_count(std::vector<WordTable::Entry>& entries, unsigned threads) {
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
  sort_in_parallel(std::span(keyed), threads, [](const Keyed& a, const Keyed& b) {
    if (a.entry.value != b.entry.value) return a.entry.value > b.entry.value;
    return a.front != b.front ? a.front < b.front : a.entry.word < b.entry.word;
  });
  std::transform(keyed.begin(), keyed.end(), entries.begin(),
                 [](const Keyed& k) { return k.entry; });
}

}  // namespace tokmill
