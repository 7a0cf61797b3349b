#pragma once

#include "lib/encode/tokenize.hpp"

/// Records that hold ids in place of text, as `decode --ids --jsonl` prints them.
namespace tokmill {

/// Sets `has_ids` and `has_mask` if the first input starts with such a record, and the options ask
/// for nothing else. A pipe cannot be looked into, so there only the key "ids" tells.
void recognize_ids(const InputOptions& reading, const Input& first, TokenOptions& options);

/// Its parts are whole records.
std::unique_ptr<IdSource> given_ids(std::string key, TokenId vocabulary_size, bool keeps_mask);

/// Turns a job, and the way in which it reads, into one on ids.
void adapt_to_ids(TokenizeJob& job, InputOptions& reading);

}  // namespace tokmill
