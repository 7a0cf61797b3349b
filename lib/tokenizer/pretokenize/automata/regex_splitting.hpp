#pragma once

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/regex_tree.hpp"
#include "lib/tokenizer/pretokenize/automata/splitting.hpp"

namespace tokmill {

/// What the first split does, what the first two do, and so on, for as many as need no engine and
/// fit in one automaton. Throws an Error for a malformed regex.
std::vector<Splitting> splittings_of(std::span<const spec::Split> splits);

/// Makes a piece of each match and of each gap. Nothing if that does not fit.
std::optional<Splitting> splitting_at(const RegexTree& tree);

}  // namespace tokmill
