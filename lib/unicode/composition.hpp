#pragma once

#include <cstdint>
#include <string>

#include "lib/unicode/sets.hpp"

/// The data behind the normalization forms (UAX #15), Hangul's arithmetic included.
namespace tokmill::unicode {

uint8_t combining_class(char32_t c);

/// Appends the full decomposition of `c`, which may be `c` itself.
void decompose(char32_t c, bool compatible, std::u32string& out);

/// The composite of two characters, or 0.
char32_t compose(char32_t first, char32_t second);

/// Whether some following character composes with `c`, or reorders with a part of it.
bool changes_with_next(char32_t c);

/// The characters that a form may change, move, or join to the one before.
/// A text without any is already in that form.
Set unsettled_characters(bool composed, bool compatible);

}  // namespace tokmill::unicode
