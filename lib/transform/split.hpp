#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

struct SplitShare {
  std::string name;
  double weight;

  bool operator==(const SplitShare&) const = default;
};

/// How a dataset is divided.
struct SplitRule {
  std::vector<SplitShare> shares;
  uint64_t seed = 0;
  /// Unless it is empty, each document goes where this dataset's of the same number would.
  std::string guide;
  /// Unless it is empty, how many documents each share must get.
  std::vector<std::optional<uint64_t>> expected;
  std::optional<uint64_t> guide_crc32;  ///< What its ids must still have.
  std::vector<std::string> read;        ///< The manifests that told all this.
};

/// PREFIX.NAME, or NAME in the folder if the prefix ends with a slash.
std::string split_prefix(const std::string& prefix, const std::string& name);

/// Sends each document to a split by a hash of its ids, so that equal ones stay together. Returns
/// a manifest for each share.
std::vector<Manifest> split(const TransformOptions& options, const SplitRule& rule,
                            const RunOptions& run);

}  // namespace tokmill
