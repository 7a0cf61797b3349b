#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/documents.hpp"
#include "lib/corpus/inputs.hpp"

namespace tokmill {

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
};

/// How a job runs and reports. None of it changes a result. Callbacks come one at a time.
struct RunOptions {
  unsigned threads = 1;
  /// Bytes of the inputs as they are on disk. The total is 0 if one is a pipe.
  std::function<void(uint64_t done, uint64_t total)> on_progress;
  std::function<void(const std::string&)> on_warning;
  bool offers_on_error = true;  ///< Errors may point to --on-error.

  void warn(const std::string& message) const {
    if (on_warning) on_warning(message);
  }
};

struct CorpusCounts {
  uint64_t bytes = 0;  ///< After decompression.
  uint64_t empty_documents = 0;
  uint64_t skipped_records = 0;
  uint64_t repaired_records = 0;
};

/// Reads all inputs and runs the job on every thread. Of several failures, it throws the earliest
/// in input order.
CorpusCounts run_corpus_job(const CorpusJob& job, const InputOptions& options,
                            std::span<const Input> inputs, const RunOptions& run);

}  // namespace tokmill
