#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/tokenizer/vocabulary.hpp"

/// The ways in which tokenizer files spell raw bytes as text.
namespace tokmill {

/// SentencePiece's stand-in for a space, U+2581.
constexpr std::string_view kSpaceMarker = "\u2581";

/// GPT-2's alphabet gives each byte a visible character: a space is U+0120, for one.
std::string_view alphabet_char(uint8_t byte);
std::optional<uint8_t> alphabet_byte(char32_t c);
void append_in_alphabet(std::string& out, std::string_view bytes);
/// The bytes behind a token, if all its characters are of the alphabet.
std::optional<std::string> from_alphabet(std::string_view token);
/// The id of each byte's character, or kNoToken.
std::array<TokenId, 256> alphabet_ids(const Vocabulary& vocabulary);

/// Byte fallback tokens, such as `<0x0A>`.
std::string byte_token(uint8_t byte);
std::optional<uint8_t> parse_byte_token(std::string_view token);

std::optional<std::string> decode_base64(std::string_view text);
std::string encode_base64(std::string_view bytes);

}  // namespace tokmill
