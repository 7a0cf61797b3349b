#include "formats/tokenizer/spelling.hpp"

#include <array>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

struct Alphabet {
  char spelling[256][2]{};
  std::array<int16_t, 0x144> byte_of{};
};

/// Visible Latin-1 characters stand for themselves; the other 68 bytes count up from U+0100.
constexpr Alphabet kAlphabet = [] {
  Alphabet alphabet;
  alphabet.byte_of.fill(-1);
  int spare = 0x100;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    const int code = visible ? byte : spare++;
    alphabet.spelling[byte][0] = char(code < 0x80 ? code : 0xC0 | code >> 6);
    alphabet.spelling[byte][1] = char(code < 0x80 ? 0 : 0x80 | (code & 0x3F));
    alphabet.byte_of[size_t(code)] = int16_t(byte);
  }
  return alphabet;
}();

}  // namespace

std::string_view alphabet_char(uint8_t byte) {
  const char* spelling = kAlphabet.spelling[byte];
  return {spelling, spelling[1] == 0 ? size_t{1} : size_t{2}};
}

std::optional<uint8_t> alphabet_byte(char32_t c) {
  if (c >= kAlphabet.byte_of.size() || kAlphabet.byte_of[c] < 0) return std::nullopt;
  return uint8_t(kAlphabet.byte_of[c]);
}

void append_in_alphabet(std::string& out, std::string_view bytes) {
  size_t size = out.size();
  out.resize(size + 2 * bytes.size());
  char* to = out.data();
  for (const char byte : bytes) {
    const char* spelling = kAlphabet.spelling[uint8_t(byte)];
    std::copy_n(spelling, 2, to + size);
    size += 1 + (spelling[1] != 0);
  }
  out.resize(size);
}

std::optional<std::string> from_alphabet(std::string_view token) {
  std::string bytes;
  while (!token.empty()) {
    const auto [code, size] = utf8::decode(token.data());
    const auto byte = alphabet_byte(code);
    if (!byte) return std::nullopt;
    bytes += char(*byte);
    token.remove_prefix(size);
  }
  return bytes;
}

std::array<TokenId, 256> alphabet_ids(const Vocabulary& vocabulary) {
  std::array<TokenId, 256> ids{};
  for (unsigned byte = 0; byte < 256; ++byte)
    ids[byte] = vocabulary.find(alphabet_char(uint8_t(byte)));
  return ids;
}

std::string byte_token(uint8_t byte) { return fmt::format("<0x{:02X}>", byte); }

std::optional<uint8_t> parse_byte_token(std::string_view token) {
  if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>')) return std::nullopt;
  return parse_integer<uint8_t>(token.substr(3, 2), 16);
}

constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string encode_base64(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t size = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (size_t i = 0; i < size; ++i) bits |= uint32_t{uint8_t(bytes[at + i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= size ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  static constexpr auto kValues = [] {
    std::array<int8_t, 256> values{};
    values.fill(-1);
    for (size_t i = 0; i < kDigits.size(); ++i) values[uint8_t(kDigits[i])] = int8_t(i);
    return values;
  }();
  if (text.size() % 4 != 0) return std::nullopt;
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  std::string bytes;
  uint32_t bits = 0;
  int held = 0;
  for (const char digit : text) {
    if (kValues[uint8_t(digit)] < 0) return std::nullopt;
    bits = bits << 6 | uint32_t(kValues[uint8_t(digit)]);
    held += 6;
    if (held >= 8) bytes += char(bits >> (held -= 8));
  }
  return bytes;
}

}  // namespace tokmill
