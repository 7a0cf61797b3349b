#pragma once

#include <functional>
#include <memory>
#include <span>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/documents.hpp"
#include "lib/corpus/inputs.hpp"
#include "lib/pipeline/position.hpp"
#include "lib/pipeline/run_options.hpp"

namespace tokmill {

class ErrorLog;

/// A job's results for one batch. The pool keeps a few and reuses them.
class BatchResult {
 public:
  virtual ~BatchResult() = default;

  /// Called in input order, one at a time. The batch has parts, but their texts are gone by now.
  virtual void commit(const DocumentBatch& batch) = 0;
  /// Called right after, on the same thread, while later batches commit.
  virtual void finish() {}
};

/// A job's state on one thread.
class CorpusWorker {
 public:
  virtual ~CorpusWorker() = default;

  /// Null if documents must stay whole.
  virtual Cutter* cutter() = 0;
  /// May break parts of the batch, and add their faults.
  virtual void process(DocumentBatch& batch, BatchResult& result) = 0;
};

/// What a command does with a corpus.
struct CorpusJob {
  std::function<std::unique_ptr<CorpusWorker>()> make_worker;
  std::function<std::unique_ptr<BatchResult>()> make_result;
  ErrorLog* errors = nullptr;
  CorpusPosition start;
  /// Asked between documents. If so, save() is called once all results up to there have finished,
  /// and before any other commits.
  std::function<bool()> wants_to_save;
  std::function<void(const CorpusPosition&)> save;
};

/// Reads all inputs and runs the job on every thread. Of several failures, it throws the earliest
/// in input order.
CorpusCounts run_corpus_job(const CorpusJob& job, const InputOptions& options,
                            std::span<const Input> inputs, const RunOptions& run);

}  // namespace tokmill
