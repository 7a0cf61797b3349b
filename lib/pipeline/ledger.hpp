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

  /// Sets the batch's first line. Throws an Error for a fault that the options do not let pass.
  void record(DocumentBatch& batch);

  /// Its point is that of the last batch that had one.
  const CorpusPosition& position() const { return position_; }

 private:
  /// The worst fault of a document, which counts once however many parts are at fault.
  struct BadRecord {
    uint64_t line;
    std::string cause;
    bool broken;
    bool of_job;
  };

  void enter(const DocumentBatch& batch);
  void follow_documents(const DocumentBatch& batch);
  void note(const Fault& fault, bool broken);
  uint64_t line_of(uint32_t line_in_chunk);
  std::string place(uint64_t line) const;
  void follow_fields(const DocumentBatch& batch);
  void raise(const Doubt& doubt);
  void throw_earliest(std::span<const Fault> faults);
  void count(const BadRecord& record);

  const CorpusJob& job_;
  const InputOptions& options_;
  std::span<const Input> inputs_;
  const RunOptions& run_;
  CorpusPosition position_;
  uint64_t total_size_ = 0;
  std::optional<uint64_t> lines_before_;  // The part that is read. Counted only if need be.
  std::string name_;                      // Of the input, or its member.
  InputFormat format_ = InputFormat::kText;
  std::set<std::string> doubts_;  // Those raised about this input.
  std::map<std::string, uint64_t> doubted_inputs_;
  std::optional<BadRecord> open_;  // In the document that has not ended yet.
};

/// If not, all that matters of the batch's parts is whether any ends a document.
bool needs_every_part(const DocumentBatch& batch, const InputOptions& options);

}  // namespace tokmill
