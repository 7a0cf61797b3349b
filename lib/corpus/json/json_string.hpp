#pragma once

#include <cstddef>
#include <span>

namespace tokmill {

struct Unescaped {
  size_t read;     ///< Up to the closing quote, or to what stopped it.
  size_t written;  ///< The text, from the start of the same bytes.
  bool closed;     ///< It reached the closing quote.
};

/// Decodes in place the JSON string whose contents start `bytes`, which kPadding bytes follow. It
/// stops early at a raw control, a malformed escape or a lone surrogate. Bytes from `read` on stay
/// as they were.
Unescaped unescape_json_string(std::span<char> bytes);

}  // namespace tokmill
