#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tokenizer/rules.hpp"
#include "formats/tokenizer/vocabulary.hpp"

namespace tokmill {

/// Which tokenizer to use, and what its files leave open.
struct TokenizerChoice {
  struct Special {
    std::string content;
    TokenId id;
  };

  std::string name;     ///< A file, a model's folder, a model on the hub, or `bytes`.
  std::string pattern;  ///< The split regex, for a file that holds none.
  /// Whose ids to give where those of a model differ. Without any, a warning names the difference.
  std::optional<Rules> rules;
  std::vector<Special> special;
  /// Without `rules`, these are followed, in place of all that the references agree on.
  std::optional<Rules> usual_rules;
};

}  // namespace tokmill
