#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/os/file.hpp"
#include "lib/sort/word_table.hpp"

namespace tokmill {

using VisitWord = std::function<void(WordTable::Entry)>;

/// Words with their values, in some order.
class Run {
 public:
  virtual ~Run() = default;

  /// False at the end. The word is valid until the next call.
  virtual bool next(WordTable::Entry& entry) = 0;
};

/// The words of a table whose value is at least `least`. It uses the table up.
std::unique_ptr<Run> run_of(WordTable& table, WordTable::Order order, uint64_t least);

/// Visits the entries of runs in their common order. By bytes, a word that several have comes once,
/// with the sum of its values.
void merge_runs(std::span<const std::unique_ptr<Run>> runs, WordTable::Order order,
                const VisitWord& visit);

/// Sorted runs in temporary files. It merges them as they come, so that few are open at once.
class SpilledRuns {
 public:
  SpilledRuns(std::string folder, WordTable::Order order)
      : folder_(std::move(folder)), order_(order) {}

  /// Writes a table out, and clears it. Safe from several threads.
  void spill(WordTable& table);

  bool empty() const { return levels_.empty(); }
  std::vector<std::unique_ptr<Run>> take();

 private:
  std::string folder_;
  WordTable::Order order_;
  std::mutex mutex_;
  std::vector<std::vector<std::unique_ptr<Run>>> levels_;  // By how often they were merged.
};

}  // namespace tokmill
