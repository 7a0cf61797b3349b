#pragma once

#include <map>
#include <set>

#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

/// Follows the batches in input order. Only here are line numbers known, so here a bad record
/// becomes an error or is counted.
class Ledger {
 public:
  Ledger(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
         const RunOptions& run);

  /// Throws an Error for a fault that the options do not let pass.
  void record(const DocumentBatch& batch);

  /// Its offset is that of the last batch that had one.
  const CorpusPosition& position() const { return position_; }

 private:
  /// The worst fault of a document, which counts once however many parts are at fault.
  struct BadRecord {
    uint64_t line;
    std::string cause;
    bool broken;
  };

  uint64_t line_of(uint32_t line_in_shard);
  std::string place(uint64_t line) const;
  void raise(const Doubt& doubt);
  void throw_earliest(std::span<const Fault> faults);
  void count(const BadRecord& record);

  ErrorLog* errors_;
  const InputOptions& options_;
  std::span<const Input> inputs_;
  const RunOptions& run_;
  CorpusPosition position_;
  uint64_t total_size_ = 0;
  std::optional<uint64_t> lines_before_;  // The part that is read. Counted only if need be.
  InputFormat format_ = InputFormat::kText;
  std::set<std::string_view> doubts_;  // Those raised about this input.
  std::map<std::string_view, uint64_t> doubted_inputs_;
  std::optional<BadRecord> open_;  // In the document that has not ended yet.
};

}  // namespace tokmill
