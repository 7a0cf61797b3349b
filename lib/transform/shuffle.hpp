#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

/// Writes the documents in an order that depends only on the seed and on how many there are.
Manifest shuffle(const TransformOptions& options, uint64_t seed, const RunOptions& run);

}  // namespace tokmill
