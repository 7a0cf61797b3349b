#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/pipeline/run_options.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

struct SplitShare {
  std::string name;
  double weight;
};

/// PREFIX.NAME, or NAME in the folder if the prefix ends with a slash.
std::string split_prefix(const std::string& prefix, const std::string& name);

/// Sends each document to a split by a hash of its ids, so that equal ones stay together. Returns
/// a manifest for each share.
std::vector<Manifest> split(const TransformOptions& options, std::span<const SplitShare> shares,
                            uint64_t seed, const RunOptions& run);

}  // namespace tokmill
