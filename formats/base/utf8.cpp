#include "formats/base/utf8.hpp"

#include <algorithm>

#include "formats/base/bytes.hpp"

namespace tokmill::utf8 {

size_t count(std::string_view text) {
  // Sums of one byte let the inner loop be vectorized at full width.
  constexpr size_t kBlock = 240;
  size_t characters = 0;
  for (size_t at = 0; at < text.size(); at += kBlock) {
    uint8_t in_block = 0;
    for (const char byte : text.substr(at, kBlock)) in_block += uint8_t{!is_continuation(byte)};
    characters += in_block;
  }
  return characters;
}

Char decode_checked(std::string_view bytes) {
  const auto lead = uint8_t(bytes[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {kInvalid, 1};
  const uint32_t size = 2 + (lead >= 0xE0) + (lead >= 0xF0);
  // The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF.
  uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (uint32_t i = 1; i < size; ++i, low = 0x80, high = 0xBF) {
    if (i == bytes.size() || uint8_t(bytes[i]) < low || uint8_t(bytes[i]) > high) {
      return {kInvalid, i};
    }
  }
  return decode(bytes.data());
}

size_t find_invalid(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size();) {
    if (at + 8 <= bytes.size() && (load<uint64_t>(&bytes[at]) & 0x8080808080808080) == 0) {
      at += 8;
      continue;
    }
    const Char c = decode_checked(bytes.substr(at));
    if (c.code == kInvalid) return at;
    at += c.size;
  }
  return std::string_view::npos;
}

std::string repair(std::string_view bytes) {
  std::string out;
  for (size_t bad = find_invalid(bytes); bad != bytes.npos; bad = find_invalid(bytes)) {
    out.append(bytes.substr(0, bad)).append(kReplacement);
    bytes.remove_prefix(bad + decode_checked(bytes.substr(bad)).size);
  }
  return out.append(bytes);
}

}  // namespace tokmill::utf8
