#pragma once

#include "formats/tokenizer/spec.hpp"

/// A split divides a text into *parts*: its matches, and the gaps between them. One sort of part is
/// the delimiters.
namespace tokmill {

/// Whether a part is in one piece with the part before it, given which of the two are delimiters.
constexpr bool parts_join(spec::Delimiters delimiters, bool left, bool right) {
  switch (delimiters) {
    case spec::Delimiters::kContiguous: return left == right;
    case spec::Delimiters::kMergedWithPrevious: return !left && right;
    case spec::Delimiters::kMergedWithNext: return left && !right;
    default: return false;
  }
}

}  // namespace tokmill
