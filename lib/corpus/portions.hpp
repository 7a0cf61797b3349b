#pragma once

#include <vector>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/documents.hpp"

/// How one huge record is spread over workers, a portion at a time.
namespace tokmill {

/// Appends the parts of a list of texts, of which `pattern` gives the line and the column. Many
/// short texts stay packed, in parts of bounded size. The parts are not marked as a document.
void add_list_parts(std::string_view list, TextPart pattern, bool keep_empty, DocumentBatch& out);

/// Divides a batch that is far larger than `size` bytes, as one huge record makes it, so that
/// several workers can share it. `batch` keeps the first portion, and the others are returned.
std::vector<DocumentBatch> divide(DocumentBatch& batch, size_t size, Cutter* cutter);

/// Replaces each packed part by its texts. No job gets a batch before that.
void unpack(DocumentBatch& batch, bool keep_empty);

}  // namespace tokmill
