#pragma once

#include <algorithm>
#include <string>

#include "lib/corpus/options.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

/// What the jobs that learn from a corpus have in common.
struct LearningOptions {
  InputOptions input;
  std::string output;  ///< A path, or "-".
  MemoryBudget memory{uint64_t{1} << 30};
  bool force = false;  ///< Inputs without a document may replace an output.
};

/// A thread with too small a part of the counts would do little but write them out.
inline RunOptions within_budget(RunOptions run, const MemoryBudget& budget) {
  constexpr uint64_t kPerThread = uint64_t{4} << 20;
  run.threads =
      unsigned(std::min<uint64_t>(run.threads, std::max<uint64_t>(2, budget.bytes / kPerThread)));
  return run;
}

}  // namespace tokmill
