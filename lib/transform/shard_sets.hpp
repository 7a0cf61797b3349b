#pragma once

#include "lib/dataset/stored_dataset.hpp"

/// What `merge` makes of its arguments.
namespace tokmill {

/// The prefix without the name of a shard, if it ends with one.
std::string job_prefix(const std::string& prefix);

/// A shell's glob gives several files of each dataset, which count once. A prefix that has only
/// shards, or that is the `output` too, stands for its shards.
std::vector<std::string> find_prefixes(std::span<const std::string> patterns,
                                       const std::string& output);

/// Puts the shards of each job in their order. Throws an Error if one is missing or repeated, or if
/// the job named a field that no record has. Returns whether the datasets are one job's shards and
/// nothing else.
bool order_shards(std::vector<StoredDataset>& datasets);

}  // namespace tokmill
