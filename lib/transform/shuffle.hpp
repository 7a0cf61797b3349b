#pragma once

#include "lib/transform/documents.hpp"

namespace tokmill {

/// Writes the documents in an order that depends only on the seed and on how many there are.
Manifest shuffle(const TransformOptions& options, uint64_t seed, const RunOptions& run);

}  // namespace tokmill
