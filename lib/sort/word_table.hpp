#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "lib/os/table.hpp"

namespace tokmill {

/// Words to 64-bit values, such as their counts or ids. It takes words many at a time, so that the
/// waits for memory overlap. Several threads may read it at once.
class WordTable {
 public:
  struct Entry {
    std::string_view word;
    uint64_t value;
  };
  enum class Order {
    kAny,
    kByBytes,
    kByValue,  ///< Falling, and then by bytes.
  };

  static bool precedes(Order order, const Entry& a, const Entry& b) {
    return order == Order::kByValue && a.value != b.value ? a.value > b.value : a.word < b.word;
  }

  /// Adds 1 to the value of each word. A new word starts at 0.
  /// It is faster if kPadding bytes follow each word.
  void count(std::span<const std::string_view> words, bool are_padded = false);
  /// Adds to the value of each word. Throws an Error if a sum passes 63 bits.
  void add(std::span<const Entry> entries);
  /// Of a word that is there twice, the later value stays.
  void assign(std::span<const Entry> entries);

  /// Appends the value of each word, or `missing`.
  void find(std::span<const std::string_view> words, uint32_t missing,
            Buffer<uint32_t>& values) const;

  std::optional<uint64_t> find(std::string_view word) const;

  /// The most that the table would take while so many more words, of so many bytes in all, are
  /// added.
  uint64_t memory_with(size_t words, size_t bytes) const;
  bool empty() const { return size_ == 0; }
  /// Keeps the room.
  void clear();

  /// Moves the value of each word that one of the `others` has too to the first such table, and
  /// leaves 0. Each of several tables may do this at once, with those before it.
  void give_shared_words(std::span<WordTable* const> others);

  /// Lines up the words whose value is at least `least`, which is not 0, and returns how many there
  /// are. After that only lined_up() and clear() work.
  size_t line_up(Order order, uint64_t least);
  Entry lined_up(size_t i) const { return {word_of(slots_[i].key), slots_[i].value}; }

 private:
  struct Key {
    uint32_t hash;
    uint32_t size_plus_one;  // Zero in a free slot.
    uint64_t bytes[2];  // The word if it fits. If not, its start and its offset in `long_words_`.
  };
  struct Slot {
    uint64_t value;
    Key key;
  };

  template <bool IsPadded = false>
  static Key key_of(std::string_view word);
  std::string_view word_of(const Key& key) const {
    const size_t size = key.size_plus_one - 1;
    return {size <= sizeof key.bytes ? reinterpret_cast<const char*>(key.bytes)
                                     : &long_words_[key.bytes[1]],
            size};
  }
  size_t slot_of(std::string_view word, const Key& key) const;
  uint64_t& value_of(std::string_view word, const Key& key);
  void grow();

  /// Calls `visit(i, key)` for each i below `count`, with the slot of `word_at(i)` on its way.
  template <bool ArePadded = false, typename WordAt, typename Visit>
  void visit_prefetched(size_t count, WordAt word_at, Visit visit) const;

  Table<Slot> slots_{1024};
  size_t size_ = 0;
  Buffer<char> long_words_;
};

/// Throws an Error if the sum of two counts passes 63 bits. Any one value is fine by itself.
uint64_t checked_sum(uint64_t a, uint64_t b);

}  // namespace tokmill
