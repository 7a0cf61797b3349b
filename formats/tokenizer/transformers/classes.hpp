#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/tokenizer/transformers/configs.hpp"
#include "formats/tokenizer/transformers/recipe.hpp"

namespace tokmill::transformers {

struct ScoredPiece {
  std::string text;
  double score = 0;
};

/// What a tokenizer class does, in Transformers 4.57 and 5.27.
///
/// Transformers 4 takes tokenizer.json as it is, and amends it. Only without one does it build the
/// class's own steps. Transformers 5 always builds them, and takes from the file just the
/// vocabulary, the merges, the character map and the post-processor.
struct TokenizerClass {
  using Step = void (*)(Recipe&, const Settings&);

  /// How Transformers 4 adds a special token that is only a string, when it converts.
  enum class Strings { kIfNew, kAlways, kAlwaysNormalized };
  /// Whether Transformers 5 ends by adding its special tokens once more.
  enum class Again { kNo, kAsNamed, kWithoutFlags };

  std::string_view names;  ///< Without "Tokenizer", with spaces between them.
  /// Where its vocabulary is if there is no tokenizer.json. Empty if it has no such file.
  std::string_view file;
  std::string_view defaults = "{}";  ///< JSON, for Settings.

  /// Sets the normalizer, the pre-tokenizer, the decoder and the model's options. Null for the
  /// plain class, which keeps the file's.
  Step build = nullptr;
  Step amend_in_4 = nullptr;
  /// Sets the template, where the class does not keep the file's. It comes after the added tokens.
  Step frame = nullptr;
  /// Makes the vocabulary of a SentencePiece model's pieces.
  void (*arrange)(std::vector<ScoredPiece>&, const Settings&) = nullptr;

  bool is_unigram = false;
  bool has_extra_ids = false;
  bool converts_in_4 = true;
  /// Transformers 4 passes over tokenizer.json if "add_prefix_space" is configured.
  bool converts_for_prefix_in_4 = false;
  Strings strings_in_4 = Strings::kIfNew;
  bool mask_strips_left_in_4 = false;
  Again again_in_5 = Again::kNo;
};

/// Null if tokmill does not know it. An empty name stands for the plain class.
const TokenizerClass* find_class(std::string_view name);

/// Whether `word` is in a list that has spaces between its words.
bool is_among(std::string_view word, std::string_view list);

}  // namespace tokmill::transformers
