#pragma once

#include <vector>

#include "formats/tokenizer/vocabulary.hpp"

namespace tokmill {

class Tokenizer;

/// What offsets need to know about a token of a byte-level model.
struct TokenLength {
  uint16_t bytes = 0;
  uint16_t characters = 0;  ///< Those that start in it.
  // Its OuterSpaces, if offsets are trimmed.
  uint16_t leading_spaces = 0;
  uint16_t trailing_spaces = 0;

  static constexpr size_t kLongest = UINT16_MAX;
};

/// By id. No token may be longer than TokenLength::kLongest.
std::vector<TokenLength> measure_tokens(const Tokenizer& tokenizer);

/// By id, the bytes of text that each token stands for, added ones too. Empty unless, in text that
/// normalization leaves alone, tokens never stand for more than there is.
std::vector<uint16_t> measure_adjoining(const Tokenizer& tokenizer);

}  // namespace tokmill
