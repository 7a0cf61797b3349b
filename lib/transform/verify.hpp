#pragma once

#include "lib/dataset/stored_dataset.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

struct Verified {
  std::optional<int64_t> highest_id;
  bool checked_sums = false;
};

/// Reads all of a dataset, and throws an Error that names its first fault. Ids must be below
/// `vocabulary_size`, unless that is 0.
Verified verify(const StoredDataset& dataset, uint64_t vocabulary_size, const RunOptions& run);

}  // namespace tokmill
