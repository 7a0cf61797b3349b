#pragma once

#include <cstddef>
#include <string_view>

#include "lib/unicode/sets.hpp"

/// Extended grapheme clusters (UAX #29).
namespace tokmill::unicode {

/// The size in bytes of the cluster that starts the non-empty, valid `text`.
size_t grapheme_size(std::string_view text);

/// Whether a cluster always ends at `left` and starts at `right`, with `left` no mere part of one.
bool graphemes_part_between(char32_t left, char32_t right);

/// A cluster always ends between two characters that are not among these.
Ranges clinging_characters();

}  // namespace tokmill::unicode
