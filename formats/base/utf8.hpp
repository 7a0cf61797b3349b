#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// Unless it says otherwise, a function here takes valid UTF-8 and does not check it.
namespace tokmill::utf8 {

constexpr char32_t kInvalid = 0xFFFFFFFF;
constexpr char32_t kCodePoints = 0x110000;
constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

struct Char {
  char32_t code;
  uint32_t size;
};

[[gnu::always_inline]] inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

[[gnu::always_inline]] inline Char decode(const char* at) {
  const char32_t lead = uint8_t(at[0]);
  if (lead < 0x80) return {lead, 1};
  const char32_t two = lead << 6 | (at[1] & 0x3F);
  if (lead < 0xE0) return {two & 0x7FF, 2};
  const char32_t three = two << 6 | (at[2] & 0x3F);
  if (lead < 0xF0) return {three & 0xFFFF, 3};
  return {(three << 6 | (at[3] & 0x3F)) & 0x1FFFFF, 4};
}

/// Where the character that holds byte `end - 1` starts. Safe on any bytes.
inline size_t previous(std::string_view text, size_t end) {
  size_t at = end - 1;
  while (at > 0 && end - at < 4 && is_continuation(text[at])) --at;
  return at;
}

inline char32_t first(std::string_view text) { return decode(text.data()).code; }
inline char32_t last(std::string_view text) {
  return decode(&text[previous(text, text.size())]).code;
}

/// Calls `visit(code, bytes)` for each character.
template <typename Visit>
void for_each(std::string_view text, Visit&& visit) {
  for (size_t at = 0; at < text.size();) {
    const Char c = decode(&text[at]);
    visit(c.code, std::string_view(&text[at], c.size));
    at += c.size;
  }
}

/// The bytes of one code point.
class Encoded {
 public:
  explicit Encoded(char32_t code)
      : size_(1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)) {
    constexpr uint8_t kLeads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    for (uint32_t i = size_ - 1; i > 0; --i, code >>= 6) bytes_[i] = char(0x80 | (code & 0x3F));
    bytes_[0] = char(kLeads[size_] | code);
  }
  std::string_view view() const { return {bytes_, size_}; }

 private:
  char bytes_[4]{};
  uint32_t size_;
};

size_t count(std::string_view text);

/// The first character of any non-empty bytes. Where they are invalid, gives kInvalid and the
/// length of the longest start of a valid sequence, at least 1, as Python and Rust do.
Char decode_checked(std::string_view bytes);

/// The offset of the first invalid sequence, or npos.
size_t find_invalid(std::string_view bytes);

/// `bytes` with U+FFFD for each invalid sequence.
std::string repair(std::string_view bytes);

}  // namespace tokmill::utf8
