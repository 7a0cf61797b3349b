#pragma once

#include "lib/dataset/stored_dataset.hpp"

/// What `merge` makes of its arguments.
namespace tokmill {

/// A shell's glob gives several files of each dataset, which count once. A prefix that has only
/// shards, or that is the `output` too, stands for its shards.
std::vector<std::string> find_prefixes(std::span<const std::string> paths,
                                       const std::string& output);

/// Puts the shards of each job in their order. Throws an Error if one is missing or repeated.
/// Returns whether the datasets are one job's shards and nothing else.
bool order_shards(std::vector<StoredDataset>& datasets);

}  // namespace tokmill
