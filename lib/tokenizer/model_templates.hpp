#pragma once

#include "lib/tokenizer/chat/options.hpp"
#include "lib/tokenizer/model_files.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// A model's chat templates and special tokens, found as Transformers finds them. Any `path` names
/// a file that takes the place of those templates. `files` is null for `bytes`. Throws an Error if
/// there is no template.
chat::ModelTemplates read_model_templates(ModelFiles* files, const Tokenizer& tokenizer,
                                          const std::string& path);

}  // namespace tokmill
