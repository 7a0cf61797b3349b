#pragma once

#include <span>

#include "lib/dataset/stored_dataset.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

/// Throws an Error if the datasets were made with different tokenizers, and warns of other signs
/// that an id does not mean the same in all.
void check_same_ids(std::span<const StoredDataset> datasets, const RunOptions& run);

}  // namespace tokmill
