#pragma once

#include "lib/tokenizer/pretokenize/automata/splitting.hpp"

namespace tokmill {

/// The marks that the right character of a seam can have, a bit for each. None if cutting a text
/// there could change any other character's mark.
using SeamMarks = uint8_t;

constexpr SeamMarks bit_of(Mark mark) { return SeamMarks(1U << unsigned(mark)); }

/// By the left character's kind, and then by the right one's.
std::vector<SeamMarks> find_seams(const Splitting& splitting);

}  // namespace tokmill
