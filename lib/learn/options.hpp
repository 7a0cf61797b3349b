#pragma once

#include <algorithm>
#include <string>

#include "lib/corpus/options.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/pipeline/run_options.hpp"

namespace tokmill {

/// What the jobs that learn from a corpus have in common.
struct LearningOptions {
  InputOptions input;
  std::string output;  ///< A path, or "-".
  MemoryBudget memory{uint64_t{1} << 30};
};

/// Each thread needs buffers beside its share of the counts, so a small budget allows only a few.
inline RunOptions within_budget(RunOptions run, const MemoryBudget& budget) {
  constexpr uint64_t kPerThread = uint64_t{32} << 20;
  run.threads =
      unsigned(std::min<uint64_t>(run.threads, std::max<uint64_t>(2, budget.bytes / kPerThread)));
  return run;
}

}  // namespace tokmill
