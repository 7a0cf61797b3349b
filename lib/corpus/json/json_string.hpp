#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "lib/corpus/json/json_blocks.hpp"

namespace tokmill {

/// What follows a backslash, to what the two stand for; 0 for \u and all that is malformed.
inline constexpr auto kJsonEscapes = [] {
  std::array<char, 256> table{};
  constexpr std::string_view kPairs = "\"\"\\\\//b\bf\fn\nr\rt\t";
  for (size_t i = 0; i < kPairs.size(); i += 2) table[uint8_t(kPairs[i])] = kPairs[i + 1];
  return table;
}();

struct Unescaped {
  size_t read;     ///< Up to the closing quote, or to what stopped it.
  size_t written;  ///< The text, from the start of the same bytes.
  bool closed;     ///< It reached the closing quote.
};

/// Decodes in place the JSON string whose contents start `bytes`, which kPadding bytes follow. It
/// stops early at a raw control, a malformed escape or a lone surrogate. Bytes from `read` on stay
/// as they were. With a null `by_blocks` it is the plain version.
Unescaped unescape_json_string(std::span<char> bytes, UnescapeBlocks by_blocks = block_unescaper());

}  // namespace tokmill
