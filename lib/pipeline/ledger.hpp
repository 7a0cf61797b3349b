#pragma once

#include <set>

#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

/// Follows the batches in input order. Only here are line numbers known, so here a bad record
/// becomes an error or is counted.
class Ledger {
 public:
  Ledger(const InputOptions& options, std::span<const Input> inputs, const RunOptions& run);

  /// Throws an Error for a fault that the options do not let pass.
  void record(const DocumentBatch& batch);

  const CorpusCounts& counts() const { return counts_; }

 private:
  enum class State { kSound, kRepaired, kBroken };

  void throw_earliest(std::span<const Fault> faults) const;
  void record_fault(const Fault& fault, bool broken);

  const InputOptions& options_;
  std::span<const Input> inputs_;
  const RunOptions& run_;
  CorpusCounts counts_;
  uint64_t total_size_ = 0;
  uint64_t done_size_ = 0;
  size_t input_ = 0;
  std::set<std::string_view> doubts_;  // Those raised about this input.
  uint64_t lines_ = 0;                 // Of this input, before the current shard.
  State document_ = State::kSound;     // A document counts once, however many parts are at fault.
};

}  // namespace tokmill
