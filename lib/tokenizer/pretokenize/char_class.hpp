#pragma once

#include <cstddef>
#include <cstdint>

namespace tokmill {

/// What the known split patterns can tell about a character.
enum CharClass : uint8_t {
  kOther,     ///< Controls, format characters, private use and unassigned.
  kUpper,     ///< \p{Lu} and \p{Lt}
  kLower,     ///< \p{Ll}
  kCaseless,  ///< \p{Lm} and \p{Lo}
  kMark,      ///< \p{M}
  kNumber,    ///< \p{N}
  kSymbol,    ///< \p{P} and \p{S}
  kNewline,   ///< CR and LF
  kBlank,     ///< The rest of \s
  kCharClasses,
};

/// The class of every code point, built on first use.
const CharClass* char_classes();

/// The Han and kana that DeepSeek's second split takes.
[[gnu::always_inline]] inline bool is_han_or_kana(char32_t c) {
  return (c >= 0x4E00 && c <= 0x9FA5) || (c >= 0x3040 && c <= 0x30FF);
}

/// The size of 's, 't, 're, 've, 'm, 'll or 'd at the apostrophe `at`, or 0.
size_t contraction_size(const char* at, const char* end, bool any_case);

}  // namespace tokmill
