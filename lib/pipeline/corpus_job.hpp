#pragma once

#include <functional>
#include <memory>
#include <span>

#include "lib/corpus/chunk_source.hpp"
#include "lib/io/run_options.hpp"
#include "lib/io/transfer.hpp"
#include "lib/pipeline/position.hpp"

namespace tokmill {

class ErrorLog;

/// A job's results for one batch. The pool reuses them.
class BatchResult {
 public:
  virtual ~BatchResult() = default;

  /// Passes all that the methods below need to `transfer`. That is how a result waits on disk for
  /// its turn, and comes back in another object.
  virtual void transfer(Transfer& transfer) = 0;
  /// Whether commit() needs the batch's parts. Their texts are gone by then in any case.
  virtual bool needs_parts() const { return false; }
  /// Called in input order, one at a time.
  virtual void commit(const DocumentBatch& batch) = 0;
  /// Called afterwards, on any thread, while later batches commit.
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
  std::span<uint64_t> bytes_by_input;  ///< Unless it is empty, it gets the bytes of text in each.
  /// It reads only a shard, in which a field may be missing that the whole corpus has.
  bool is_shard = false;
  /// Where results may wait. If it is empty, they use the temporary folder, unless that is memory.
  std::string folder;

  /// Called in order, between the commits of one input and the next, and before the first. It may
  /// add to the counts so far.
  std::function<void(size_t input, CorpusCounts&)> before_input;

  /// Writes a checkpoint. Calls come one at a time, and some may be left out for a later one.
  using Save = std::function<void()>;
  /// Asked after each commit that ends between documents. It may take note of the job's state, and
  /// return a Save, which is called once all results up to there have finished.
  std::function<Save(const CorpusPosition&)> prepare_save;
  /// No Save is left out, at the price that each commit waits for the one before.
  bool saves_every_batch = false;

  ChunkSource::Open open = open_feeds;
};

/// Reads all inputs and runs the job on every thread. Of several failures, it throws the earliest
/// in input order. A field that no record has is one.
CorpusCounts run_corpus_job(const CorpusJob& job, const InputOptions& options,
                            std::span<const Input> inputs, const RunOptions& run);

}  // namespace tokmill
