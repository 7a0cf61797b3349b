#pragma once

#include "lib/encode/tokenize.hpp"

namespace tokmill {

/// Compiles the model's template, or the one that the options name.
std::shared_ptr<const chat::ChatTemplate> load_chat_template(TokenizerSource& source,
                                                             const chat::ChatOptions& options,
                                                             const RunOptions& run);

/// Turns a job, and the way in which it reads, into one on conversations. That must need records
/// from the start, as it bears on which files are listed. Returns what its manifest
/// has to say of that. Throws a UsageError for options that do not fit.
Json adapt_to_chat(const TokenOptions& options, TokenizerSource& source, TokenizeJob& job,
                   InputOptions& reading, const RunOptions& run);

}  // namespace tokmill
