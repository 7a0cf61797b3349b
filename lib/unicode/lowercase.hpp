#pragma once

#include <string>
#include <string_view>

#include "lib/unicode/sets.hpp"

namespace tokmill::unicode {

/// Of single characters.
const Mapping& lowercase_mapping();

/// As Python's str.lower(), in which a sigma that ends a word takes its final form.
std::string lowercase(std::string_view text);

}  // namespace tokmill::unicode
