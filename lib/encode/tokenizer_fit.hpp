#pragma once

#include "lib/encode/tokenize.hpp"

namespace tokmill {

/// How well a tokenizer suits some text. Nothing that a template adds is counted.
struct TokenizerFit {
  TokenCounts counts;
  uint64_t text_bytes = 0;   ///< Of the documents alone, without the rest of their records.
  uint64_t used_tokens = 0;  ///< How many of the vocabulary's occur.
};

TokenizerFit measure_fit(const Tokenizer& tokenizer, const InputOptions& options,
                         std::span<const Input> inputs, const RunOptions& run);

}  // namespace tokmill
