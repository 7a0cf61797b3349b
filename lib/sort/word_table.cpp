#include "lib/sort/word_table.hpp"

#include <algorithm>
#include <atomic>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "lib/sort/radix_sort.hpp"

namespace tokmill {

template <bool IsPadded>
inline WordTable::Key WordTable::key_of(std::string_view word) {
  const size_t size = word.size();
  const char* at = word.data();
  if (size > sizeof(Key::bytes)) [[unlikely]]
    return {uint32_t(hash_bytes(word)), uint32_t(size + 1), {load<uint64_t>(at), 0}};
  uint64_t low = 0;
  uint64_t high = 0;
  if constexpr (IsPadded) {
    constexpr uint64_t kAll = UINT64_MAX;
    static constexpr uint64_t kMask[] = {kAll, kAll, 0, 0};
    const char* mask = reinterpret_cast<const char*>(kMask) + sizeof(Key::bytes) - size;
    low = load<uint64_t>(at) & load<uint64_t>(mask);
    high = load<uint64_t>(at + 8) & load<uint64_t>(mask + 8);
  } else if (size > 8) {  // Loads that overlap, so as not to read past the word.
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
    slot.key.bytes[1] = long_words_.size();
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

template <bool ArePadded, typename WordAt, typename Visit>
void WordTable::visit_prefetched(size_t count, WordAt word_at, Visit visit) const {
  constexpr size_t kAhead = 16;
  Key keys[kAhead];
  for (size_t i = 0; i < count + kAhead; ++i) {
    if (i >= kAhead) visit(i - kAhead, keys[i % kAhead]);
    if (i >= count) continue;
    keys[i % kAhead] = key_of<ArePadded>(word_at(i));
    __builtin_prefetch(&slots_[keys[i % kAhead].hash & (slots_.size() - 1)]);
  }
}

void WordTable::count(std::span<const std::string_view> words, bool are_padded) {
  const auto word_at = [&](size_t i) { return words[i]; };
  const auto add_one = [&](size_t i, const Key& key) { ++value_of(words[i], key); };
  are_padded ? visit_prefetched<true>(words.size(), word_at, add_one)
             : visit_prefetched(words.size(), word_at, add_one);
}

void WordTable::add(std::span<const Entry> entries) {
  visit_prefetched(
      entries.size(), [&](size_t i) { return entries[i].word; },
      [&](size_t i, const Key& key) {
        uint64_t& value = value_of(entries[i].word, key);
        value = checked_sum(value, entries[i].value);
      });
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

std::optional<uint64_t> WordTable::find(std::string_view word) const {
  const Slot& slot = slots_[slot_of(word, key_of(word))];
  return slot.key.size_plus_one != 0 ? std::optional(slot.value) : std::nullopt;
}

uint64_t WordTable::memory_with(size_t words, size_t bytes) const {
  size_t slots = slots_.size();
  while ((size_ + words) * 3 > slots * 2) slots *= 2;
  if (slots > slots_.size()) slots += slots / 2;  // Growing takes the old slots and the new.
  return slots * sizeof(Slot) + long_words_.size() + bytes;
}

void WordTable::clear() {
  std::fill(slots_.begin(), slots_.end(), Slot{});
  size_ = 0;
  long_words_.recycle();
}

void WordTable::give_shared_words(std::span<WordTable* const> others) {
  // Slots come in the order of their hashes, so this reads the other tables in order too.
  for (Slot& slot : slots_) {
    if (slot.key.size_plus_one == 0) continue;
    for (WordTable* other : others) {
      Slot& same = other->slots_[other->slot_of(word_of(slot.key), slot.key)];
      if (same.key.size_plus_one == 0) continue;
      const uint64_t value = std::exchange(slot.value, 0);
      checked_sum(std::atomic_ref(same.value).fetch_add(value, std::memory_order_relaxed), value);
      break;
    }
  }
}

size_t WordTable::line_up(Order order, uint64_t least) {
  Slot* end = slots_.begin();
  for (const Slot slot : slots_) {
    *end = slot;
    end += slot.value >= least;  // No branch: it is a coin toss.
  }
  // The first bytes mostly settle the order, without a trip to memory.
  const auto by_bytes = [&](const Slot& a, const Slot& b) {
    if (a.key.bytes[0] == b.key.bytes[0]) return word_of(a.key) < word_of(b.key);
    return __builtin_bswap64(a.key.bytes[0]) < __builtin_bswap64(b.key.bytes[0]);
  };
  const auto by_value = [&](const Slot& a, const Slot& b) {
    return a.value != b.value ? a.value > b.value : by_bytes(a, b);
  };
  const auto byte_at = [](const Slot& slot, unsigned depth) {
    return uint8_t(slot.key.bytes[0] >> 8 * depth);
  };
  if (order == Order::kByBytes) radix_sort(std::span(slots_.begin(), end), 0, 8, byte_at, by_bytes);
  if (order == Order::kByValue) {
    // Nearly all counts are small, and the first digit settles those.
    Slot* small = std::partition(slots_.begin(), end,
                                 [](const Slot& slot) { return slot.value > UINT8_MAX; });
    std::sort(slots_.begin(), small, by_value);
    const auto digit = [&](const Slot& slot, unsigned depth) {
      return depth == 0 ? uint8_t(~slot.value) : byte_at(slot, depth - 1);
    };
    radix_sort(std::span(small, end), 0, 9, digit, by_value);
  }
  return size_t(end - slots_.begin());
}

uint64_t checked_sum(uint64_t a, uint64_t b) {
  if (a > 0 && (a > INT64_MAX || b > INT64_MAX - a)) throw Error("a count passes {}", INT64_MAX);
  return a + b;
}

}  // namespace tokmill
