#pragma once

#include <string>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "tests/support/random.hpp"

namespace tokmill::test {

/// A tokenizer of any family, with random stages and a model learned from awkward text.
TokenizerSpec random_tokenizer(Random& random);

/// Awkward text that also spells the tokenizer's added tokens, and parts of them.
std::string random_text(Random& random, size_t most_fragments);

}  // namespace tokmill::test
