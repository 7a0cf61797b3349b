#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/base/buffer.hpp"
#include "formats/tokenizer/transformers/configs.hpp"
#include "formats/tokenizer/transformers/recipe.hpp"

namespace tokmill::transformers {

/// A model's folder.
struct ModelFolder {
  Configs configs;
  std::optional<Recipe> tokenizer_json;
  /// Gives another of its files, or null. The bytes last as long as the folder.
  std::function<const Buffer<char>*(std::string_view name)> read;
};

struct Followed {
  /// Nothing if there is no tokenizer.json, and no class whose files the folder has.
  std::optional<TokenizerSpec> spec;
  /// 0 if the ids are those of tokenizer.json alone.
  uint64_t hash = 0;
  std::string difference;  ///< Between the two versions, for a warning.
  std::string doubt;       ///< Why the ids may be those of neither, for a warning.
};

/// The tokenizer of one `version`. Without one, it does all that both do; where they differ, it
/// keeps to tokenizer.json, or without that to Transformers 4. Throws an Error if only a class that
/// it does not know could give the ids.
Followed follow(ModelFolder folder, std::optional<Rules> version);

}  // namespace tokmill::transformers
