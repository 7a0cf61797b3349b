#pragma once

#include "lib/corpus/documents.hpp"
#include "lib/corpus/shard.hpp"

namespace tokmill {

/// Its line feeds.
uint32_t count_lines(std::string_view text);

/// Appends the documents of `text`, which is the shard's without any byte order mark.
void read_plain_text(const InputOptions& options, std::string_view text, Shard& shard,
                     DocumentBatch& out);

}  // namespace tokmill
