#include "lib/corpus/json/json_string.hpp"

#include <utility>

#include "formats/base/byte_mask.hpp"
#include "formats/base/python_json.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

constexpr size_t kBlock = 64;

/// A bit for each quote, backslash and control in a block.
uint64_t find_specials(const char* block) {
  return byte_mask(block,
                   [](Bytes16 bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < 0x20); });
}

/// Writes the character of one \u escape or a surrogate pair, and returns their size, or 0.
size_t decode_unicode(const char* at, const char* end, char*& to) {
  uint32_t code = escaped_unit({at, end});
  if (code > 0xFFFF) return 0;
  const bool surrogate = code >> 11 == 0xD800 >> 11;
  if (surrogate) {
    const uint32_t low = escaped_unit({at + 6, end});
    if (code >= 0xDC00 || low >> 10 != 0xDC00 >> 10) return 0;
    code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
  }
  const utf8::Encoded encoded(code);
  std::memcpy(to, encoded.view().data(), 4);
  to += encoded.view().size();
  return surrogate ? 12 : 6;
}

}  // namespace

/// Text between escapes is copied a whole block at a time, whatever its length. In place that would
/// spill over what is still unread, so it goes by way of a small buffer.
Unescaped unescape_json_string(std::span<char> bytes, UnescapeBlocks by_blocks) {
  constexpr size_t kStaged = 4096;
  char staged[kStaged + 3 * kBlock];
  char* to = staged;
  const char* at = bytes.data();
  const char* const end = at + bytes.size();
  size_t written = 0;
  const auto unstage = [&] {
    std::memcpy(bytes.data() + written, staged, size_t(to - staged));
    written += size_t(std::exchange(to, staged) - staged);
  };
  const auto stop = [&](bool closed) {
    unstage();
    return Unescaped{size_t(at - bytes.data()), written, closed};
  };
  const auto copy_until = [&](const char* until) {
    std::memcpy(to, at, kBlock);
    to += until - std::exchange(at, until);
  };
  while (at < end) {
    if (by_blocks != nullptr) by_blocks(at, end, to, staged + kStaged);
    if (to >= staged + kStaged) {
      unstage();
      continue;
    }
    const char* const block = at;
    const char* const block_end = std::min(block + kBlock, end);
    for (uint64_t specials = find_specials(block); specials != 0; specials &= specials - 1) {
      const char* special = block + std::countr_zero(specials);
      if (special >= block_end) break;
      if (special < at) continue;  // It was part of an escape.
      copy_until(special);
      if (*at != '\\' || at + 1 == end) return stop(*at == '"');
      if (const char plain = kJsonEscapes[uint8_t(at[1])]) {
        *to++ = plain;
        at += 2;
      } else if (const size_t size = decode_unicode(at, end, to)) {
        at += size;
      } else {
        return stop(false);
      }
    }
    if (at < block_end) copy_until(block_end);
  }
  return stop(false);
}

}  // namespace tokmill
