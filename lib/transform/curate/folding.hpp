#pragma once

#include <string_view>

#include "formats/base/buffer.hpp"

namespace tokmill {

/// What to make of all that is no letter, mark, digit or space.
enum class Punctuation { kInWords, kBetweenWords };

/// Appends a text as words with spaces between them, in a form that does not depend on their case.
/// In a script that is written without spaces, each character is a word. The text is valid UTF-8,
/// and may be any part of a longer one.
void fold_words(std::string_view text, Punctuation punctuation, Buffer<char>& out);

/// The plain version, which takes a character at a time.
void fold_words_singly(std::string_view text, Punctuation punctuation, Buffer<char>& out);

}  // namespace tokmill
