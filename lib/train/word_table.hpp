#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base/buffer.hpp"
#include "formats/base/table.hpp"

namespace tokmill {

/// Words to 64-bit values, such as their counts or ids. It takes words many at a time, so that the
/// waits for memory overlap. Several threads may read it at once.
class WordTable {
 public:
  struct Entry {
    std::string_view word;
    uint64_t value;
  };

  /// Adds 1 to the value of each word. A new word starts at 0.
  void count(std::span<const std::string_view> words);
  /// Adds each of the other table's values to this one's.
  void add(const WordTable& other);
  /// Of a word that is there twice, the later value stays.
  void assign(std::span<const Entry> entries);

  /// Appends the value of each word, or `missing`.
  void find(std::span<const std::string_view> words, uint32_t missing,
            Buffer<uint32_t>& values) const;

  /// In no useful order. The words are valid until the table changes.
  std::vector<Entry> entries() const;

 private:
  struct Key {
    uint32_t hash;
    uint32_t size_plus_one;  // Zero in a free slot.
    uint64_t bytes[2];       // The word if it fits. If not, a slot has its offset in `long_words_`.
  };
  struct Slot {
    uint64_t value;
    Key key;
  };

  static Key key_of(std::string_view word);
  std::string_view word_of(const Key& key) const;
  size_t slot_of(std::string_view word, const Key& key) const;
  uint64_t& value_of(std::string_view word, const Key& key);
  void grow();

  /// Calls `visit(i, key)` for each i below `count`, with the slot of `word_at(i)` on its way.
  template <typename WordAt, typename Visit>
  void visit_prefetched(size_t count, WordAt word_at, Visit visit) const;

  Table<Slot> slots_{1024};
  size_t size_ = 0;
  Buffer<char> long_words_;
};

/// By falling value, then by bytes.
void sort_by_count(std::vector<WordTable::Entry>& entries, unsigned threads);

}  // namespace tokmill
