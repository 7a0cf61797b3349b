#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

struct MixOptions {
  static constexpr double kMostEpochs = 10000;

  struct Share {
    std::string path;
    double weight;  ///< More than 0.
  };

  std::vector<Share> shares;
  std::string prefix;
  uint64_t tokens = 0;  ///< 0 for as many as the sources allow.
  double max_epochs = 1;
  uint64_t seed = 0;
  MemoryBudget memory;
  bool force = false;
};

/// Draws each source's share at random, and spreads it evenly over the output. The manifest's last
/// step has what each has given. Throws an Error that says which are too small.
Manifest mix(const MixOptions& options, const RunOptions& run);

}  // namespace tokmill
