#pragma once

#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/text.hpp"

namespace tokmill {

/// Some of the places that no merge of a byte-level BPE spans, so that a piece may be cut there
/// without changing its ids. takes_raw_bytes() must hold.
std::vector<Neighbours> find_free_cuts(const spec::Bpe& bpe, const Vocabulary& vocabulary);

}  // namespace tokmill
