#pragma once

#include <string>
#include <string_view>

#include "lib/unicode/sets.hpp"

namespace tokmill::unicode {

/// Of single characters.
const Mapping& lowercase_mapping();

/// As Python's str.lower(), in which a sigma that ends a word takes its final form.
std::string lowercase(std::string_view text);

enum class Case { kLower, kUpper, kTitle };

/// What Python makes of the character that starts at byte `at` of the text.
std::string in_case(Case wanted, std::string_view text, size_t at);
bool is_cased(char32_t c);

}  // namespace tokmill::unicode
