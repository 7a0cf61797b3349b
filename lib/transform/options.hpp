#pragma once

#include <string>

#include "formats/base/json.hpp"
#include "lib/io/memory_budget.hpp"

namespace tokmill {

/// What the commands that move whole documents have in common.
struct TransformOptions {
  std::string source;
  std::string prefix;
  MemoryBudget memory;
  bool force = false;  ///< An empty source may replace a dataset.
};

/// A string if it is too large for a JSON number here.
inline Json describe_seed(uint64_t seed) {
  return seed > INT64_MAX ? Json(std::to_string(seed)) : Json(seed);
}

}  // namespace tokmill
