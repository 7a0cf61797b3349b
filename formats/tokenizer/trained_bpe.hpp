#pragma once

#include <string>
#include <vector>

#include "formats/base/json.hpp"
#include "formats/tokenizer/vocabulary.hpp"

namespace tokmill {

/// The parts of a byte-level tokenizer.json that come before its model.
struct TextSteps {
  Json normalizer;
  Json pre_tokenizer;

  /// With no pattern, GPT-2's.
  static TextSteps splitting_by(std::string_view pattern = "");
  /// Those of a tokenizer.json, with a last step to the byte alphabet if it has none.
  static TextSteps borrowed_from(const Json& tokenizer);
};

/// A byte-level BPE as `train` writes it.
struct TrainedBpe {
  TextSteps steps;
  size_t special_tokens = 0;  ///< They have the first ids.
  Vocabulary vocabulary;
  std::vector<std::pair<TokenId, TokenId>> merges;

  /// As a tokenizer.json.
  std::string dump() const;
};

}  // namespace tokmill
