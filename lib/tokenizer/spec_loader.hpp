#pragma once

#include <string>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/model_files.hpp"
#include "lib/tokenizer/tokenizer_choice.hpp"

namespace tokmill {

struct LoadedSpec {
  TokenizerSpec spec;
  std::string path;  ///< Of the main file.
  /// Of the files that were read, and of what the configs changed.
  uint64_t hash = 0;
  bool has_configured_eos = false;  ///< The spec's end token is the one that the configs come to.
};

/// Finds a tokenizer's main file, tells its kind, reads it, and for a model follows the configs
/// beside it. Throws an Error that names the file and its fault.
LoadedSpec load_spec(const TokenizerChoice& choice, ModelFiles& files, const RunOptions& run);

/// The names of the files that load_spec() is sure to look for first, as ModelFiles::peek() takes
/// them.
std::vector<std::string> chief_files(const TokenizerChoice& choice, const ModelFiles& files);

}  // namespace tokmill
