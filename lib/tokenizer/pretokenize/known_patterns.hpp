#pragma once

#include <span>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/pretokenize/automata/splitting.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

namespace tokmill {

/// The pattern that these splits are, if they are spelled as it was published. This is quick.
std::optional<KnownPattern> known_by_spelling(std::span<const spec::Split> splits);

/// The pattern that splits every text as this does.
std::optional<KnownPattern> known_by_meaning(const Splitting& splitting);

}  // namespace tokmill
