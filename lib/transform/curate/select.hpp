#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/dataset/length_limits.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

struct SelectOptions {
  TransformOptions common;
  std::string documents;  ///< As DocumentList takes it, like the next. Empty for all.
  std::string excluded;
  LengthLimits limits;
  uint64_t tokens = 0;  ///< Unless it is 0, a random choice of so many, among those that pass.
  uint64_t seed = 0;
};

/// Writes the documents that meet all the conditions, in their order.
Manifest select_documents(const SelectOptions& options, const RunOptions& run);

}  // namespace tokmill
