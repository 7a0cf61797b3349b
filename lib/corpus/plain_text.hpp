#pragma once

#include "lib/corpus/documents.hpp"
#include "lib/corpus/shard.hpp"

namespace tokmill {

/// Appends the documents of `text`, which is the shard's without any byte order mark.
void read_plain_text(const InputOptions& options, std::string_view text, Shard& shard,
                     DocumentBatch& out);

}  // namespace tokmill
