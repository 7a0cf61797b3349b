#pragma once

#include <span>

#include "formats/tokenizer/transformers/classes.hpp"

namespace tokmill::transformers {

/// The tokens that come from other files than the configs.
struct FileTokens {
  std::span<const spec::AddedToken> of_tokenizer_json;
  std::span<const spec::AddedToken> of_sentencepiece;
};

/// Adds what a version's constructor does: the tokens that the configs list with ids, then those
/// that they or the class name, such as "eos_token".
void add_configured_tokens(Recipe& recipe, const TokenizerClass& kind, const Settings& settings,
                           const FileTokens& files);

}  // namespace tokmill::transformers
