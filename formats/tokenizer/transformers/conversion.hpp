#pragma once

#include <string_view>

#include "formats/tokenizer/transformers/classes.hpp"

namespace tokmill::transformers {

struct Converted {
  /// With the tables, the model, and the character map as its normalizer.
  Recipe recipe;
  /// The control and user-defined pieces that become added tokens.
  std::vector<spec::AddedToken> tokens;
};

/// What a version makes of a SentencePiece model for a class. The ids are not the model's own.
Converted convert_sentencepiece(std::string_view file, const TokenizerClass& kind,
                                const Settings& settings);

}  // namespace tokmill::transformers
