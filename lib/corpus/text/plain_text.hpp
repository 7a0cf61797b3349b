#pragma once

#include "lib/corpus/chunk.hpp"
#include "lib/corpus/documents.hpp"

namespace tokmill {

/// Its line feeds.
uint32_t count_lines(std::string_view text);

/// Appends the documents of `text`, which is the chunk's without any byte order mark.
void read_plain_text(const InputOptions& options, std::string_view text, Chunk& chunk,
                     DocumentBatch& out);

}  // namespace tokmill
