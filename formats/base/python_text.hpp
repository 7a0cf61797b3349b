#pragma once

#include <charconv>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "formats/base/byte_mask.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

/// Python's str.split(), str.strip() and int(), by which the replaced tools read text. They take
/// valid UTF-8.
namespace tokmill::python {

inline bool is_space(char32_t c) {
  if (c < 0x80) return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20);
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
         c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

template <typename Visit>
void for_each_word(std::string_view text, Visit&& visit) {
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    if (static_cast<signed char>(text[at]) > ' ') [[likely]] {
      ++at;
      continue;
    }
    const auto [code, size] = utf8::decode(&text[at]);
    if (is_space(code)) {
      if (start < at) visit(std::string_view(&text[start], at - start));
      start = at + size;
    }
    at += size;
  }
  if (start < text.size()) visit(text.substr(start));
}

inline bool is_word(std::string_view text) {
  bool is_whole = false;
  for_each_word(text, [&](std::string_view word) { is_whole = word.size() == text.size(); });
  return is_whole;
}

/// As for_each_word(), but faster, for a text that kPadding bytes follow.
inline void append_words(std::string_view text, std::vector<std::string_view>& words) {
  const char* word = text.data();
  for (size_t at = 0; at < text.size(); at += 64) {
    const char* block = text.data() + at;
    // Controls, the space, and the first bytes of all other whitespace.
    uint64_t candidates =
        byte_mask(block, [](Bytes16 b) { return (b <= ' ') | (b == 0xC2) | (b - 0xE1 <= 2); });
    if (text.size() - at < 64) candidates &= (uint64_t{1} << (text.size() - at)) - 1;
    for (; candidates != 0; candidates &= candidates - 1) {
      const char* space = block + std::countr_zero(candidates);
      const auto [code, size] = utf8::decode(space);
      if (code != ' ' && !is_space(code)) continue;
      if (word < space) words.emplace_back(word, size_t(space - word));
      word = space + size;
    }
  }
  if (word < text.end()) words.emplace_back(word, size_t(text.end() - word));
}

inline std::string_view rstrip(std::string_view text) {
  while (!text.empty() && is_space(utf8::last(text)))
    text = text.substr(0, utf8::previous(text, text.size()));
  return text;
}

inline std::string_view lstrip(std::string_view text) {
  while (!text.empty() && is_space(utf8::first(text)))
    text.remove_prefix(utf8::decode(text.data()).size);
  return text;
}

inline std::string_view strip(std::string_view text) { return rstrip(lstrip(text)); }

/// The nearest double to all of the text, if that is a number.
inline std::optional<double> parse_real(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc()) return number;
  // It is out of range, and becomes zero or infinite.
  return std::strtod(std::string(text).c_str(), nullptr);
}

/// int(), for ASCII digits and a value that fits.
inline std::optional<int64_t> parse_int(std::string_view text) {
  text = strip(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('_') || text.ends_with('_') || text.find("__") != text.npos)
    return std::nullopt;
  const auto value = parse_integer<uint64_t>(replace_all(text, "_", ""));
  if (!value || *value > INT64_MAX) return std::nullopt;
  return negative ? -int64_t(*value) : int64_t(*value);
}

}  // namespace tokmill::python
