#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lib/tokenizer/match/trie.hpp"

namespace tokmill {

/// Finds, much faster than a trie walk at every byte, the places where one of a set of strings
/// may start.
class StartFilter {
 public:
  explicit StartFilter(std::span<const Trie::Entry> strings);
  /// For a TableStore to fill.
  StartFilter() = default;

  /// The first such place at or after `from`, or the size of `text`, which kPadding bytes follow.
  size_t next(std::string_view text, size_t from) const;

  static auto members(auto& self) {
    return std::tie(self.only_first_byte_, self.offsets_, self.gram_mask_, self.stride_,
                    self.shift_);
  }

 private:
  size_t slot_of(const char* gram) const;

  int only_first_byte_ = -1;  // Set if all strings share it, as <|...|> tokens do.

  // Otherwise a gram of the text is sampled every `stride_` bytes, few enough that each string
  // holds a whole one. A slot has bit i set if some string has such a gram at offset i.
  std::vector<uint8_t> offsets_;
  uint64_t gram_mask_ = 0;
  size_t stride_ = 1;
  int shift_ = 0;
};

}  // namespace tokmill
