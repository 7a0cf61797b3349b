#pragma once

#include <chrono>
#include <map>

#include "lib/corpus/records.hpp"
#include "lib/os/mutex.hpp"
#include "lib/pipeline/finish_queue.hpp"
#include "lib/pipeline/large_records.hpp"
#include "lib/pipeline/ledger.hpp"
#include "lib/pipeline/record_room.hpp"
#include "lib/pipeline/waiting_line.hpp"

namespace tokmill {

/// Runs a job on any number of threads, none of which has a role. Each takes the most urgent Step
/// that is possible, again and again. A batch goes this way:
///
///     read, process -> waiting line (-> shelf -> waiting line) -> commit -> finish
///
/// These hold whenever the mutex is free:
///
/// 1. Batches are committed in input order, by one thread at a time. A failure to read or process
///    one is raised only in its turn, so the earliest is the one that the user gets.
/// 2. New work is always the earliest there is, and nothing holds back the batch whose turn it is.
///    So the job cannot stall, whatever its limits on memory.
/// 3. If a thread sleeps while a step is possible, a thread has been woken or is about to choose.
///    Each thread that takes a step wakes one more if there is another to take.
class Pool {
 public:
  Pool(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
       const RunOptions& run);

  /// Each thread calls it once. It returns when the job is done or has failed.
  void work() noexcept NOT_HOLDING(mutex_);
  /// After that. Throws the job's failure.
  CorpusCounts end() NOT_HOLDING(mutex_);

 private:
  using Clock = std::chrono::steady_clock;

  /// choose_step() has their order of urgency.
  enum class Step { kStop, kCommit, kFinish, kSave, kFetch, kPortion, kRead, kShelve, kSleep };
  /// A thread that waits in the middle of a large record helps with all but reading.
  enum class Duty { kAll, kHelping };

  /// What one thread keeps to itself.
  struct Thread {
    std::unique_ptr<CorpusWorker> worker;
    RecordReader reader;
    std::shared_ptr<Chunk> chunk;
    DocumentBatch batch;
    std::vector<DoneBatch> committing;
  };

  /// A batch that is still to be processed, of a chunk that was too large for one.
  struct Portion {
    Place next;
    DocumentBatch batch;
    std::shared_ptr<Chunk> chunk;  ///< Has its text.
  };

  /// Those of the sleepers for whom there is a step.
  struct Bells {
    std::condition_variable* idle;
    std::condition_variable* helping;

    void ring() const {
      if (idle != nullptr) idle->notify_one();
      if (helping != nullptr) helping->notify_one();
    }
  };

  // Choosing:
  Step choose_step(Duty duty) HOLDING(mutex_);
  Step choose_new_work(Duty duty) HOLDING(mutex_);
  Step within_memory(Step step, Place place, bool is_worth_shelving) const HOLDING(mutex_);
  bool is_reading_the_limit() const HOLDING(mutex_);
  void take_step(Step step, Thread& self, Duty duty) HOLDING(mutex_);
  Bells choose_bells() HOLDING(mutex_);
  void wake_another() HOLDING(mutex_) { choose_bells().ring(); }
  void fail(std::exception_ptr failure) HOLDING(mutex_);
  /// Runs `work` without the mutex, and returns its failure.
  template <typename Work>
  std::exception_ptr unlocked(Work work) HOLDING(mutex_);

  // The steps:
  void commit(Thread& self) HOLDING(mutex_);
  void finish() HOLDING(mutex_);
  void save() HOLDING(mutex_);
  void fetch() HOLDING(mutex_);
  void process_portion(Thread& self) HOLDING(mutex_);
  void read_and_process(Thread& self) HOLDING(mutex_);
  void shelve() HOLDING(mutex_);
  void sleep(Duty duty) HOLDING(mutex_);

  // Their parts:
  std::optional<DoneBatch> read_chunk(Thread& self) HOLDING(mutex_);
  std::shared_ptr<Chunk> make_chunk();
  void watch_growth(Thread& self, Place place);
  /// Returns how many large records there then are.
  size_t wait_for_room(Thread& self, Place place, uint64_t size) NOT_HOLDING(mutex_);
  void share_portions(Thread& self, DoneBatch& first, std::vector<DocumentBatch> others)
      NOT_HOLDING(mutex_);
  void process(Thread& self, DocumentBatch& batch, DoneBatch& done) const;
  void add_to_line(DoneBatch done) HOLDING(mutex_);
  void release_text(Place batch) HOLDING(mutex_);
  std::unique_ptr<BatchResult> take_result() HOLDING(mutex_);

  const CorpusJob& job_;
  const InputOptions& options_;
  const RunOptions& run_;
  const Place end_;  // After the last batch.
  const Clock::time_point started_ = Clock::now();
  Ledger ledger_;  // For the thread that is committing.
  Shelf shelf_;
  RecordRoom record_room_;

  Mutex mutex_;
  ChunkSource source_ GUARDED_BY(mutex_);
  std::map<Place, Portion> portions_ GUARDED_BY(mutex_);
  LargeRecords large_records_ GUARDED_BY(mutex_);
  WaitingLine line_ GUARDED_BY(mutex_);
  FinishQueue finishing_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<BatchResult>> spare_results_ GUARDED_BY(mutex_);
  std::optional<uint64_t> shelf_room_ GUARDED_BY(mutex_);  // Found when it is first needed.
  bool is_committing_ GUARDED_BY(mutex_) = false;
  bool is_saving_ GUARDED_BY(mutex_) = false;
  std::exception_ptr failure_ GUARDED_BY(mutex_);

  struct Sleepers {
    std::condition_variable bell;
    size_t count = 0;
  };
  Sleepers idle_ GUARDED_BY(mutex_);
  Sleepers helping_ GUARDED_BY(mutex_);

  // Summed over all threads:
  Clock::duration reading_time_ GUARDED_BY(mutex_){};  // With a lane claimed.
  Clock::duration processing_time_ GUARDED_BY(mutex_){};
  Clock::duration committing_time_ GUARDED_BY(mutex_){};
  uint64_t shelved_bytes_ GUARDED_BY(mutex_) = 0;
};

template <typename Work>
std::exception_ptr Pool::unlocked(Work work) {
  const Bells bells = choose_bells();
  mutex_.unlock();
  bells.ring();  // Only now, or the thread that wakes would first have to wait for the mutex.
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  mutex_.lock();
  return failure;
}

}  // namespace tokmill
