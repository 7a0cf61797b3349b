#pragma once

#include "lib/dataset/stored_dataset.hpp"

namespace tokmill {

/// Where the token of that number, counted through the whole dataset, came from. Both functions
/// give the object that docs/choosing.md describes, and throw a UsageError for a number beyond the
/// end.
Json locate_token(const StoredDataset& dataset, uint64_t token);
Json locate_document(const StoredDataset& dataset, uint64_t document);

}  // namespace tokmill
