#include "lib/pipeline/corpus_job.hpp"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "lib/corpus/records.hpp"
#include "lib/corpus/shard_source.hpp"
#include "lib/pipeline/ledger.hpp"

namespace tokmill {
namespace {

/// A batch's place in input order: its shard, and its share of that.
using Position = std::pair<uint64_t, size_t>;

/// A batch from when a worker takes it until it is written.
struct Slot {
  DocumentBatch batch;
  std::unique_ptr<BatchResult> result;  // Null for a shard in which no record starts.
  std::exception_ptr error;             // Waits its turn, like any result.
};

/// All workers run one loop. Each commits the next batch in order if that is ready, or else takes
/// the earliest work there is. A worker holds a slot before it takes work, and the slot that a
/// commit frees goes to the earliest work, so the next batch in order always has one.
class Pool {
 public:
  Pool(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
       const RunOptions& run)
      : job_(job),
        options_(options),
        source_(options, inputs, job.start.input, job.start.offset, run.threads),
        ledger_(job, options, inputs, run),
        reserved_slots_(2 * size_t{run.threads}),
        free_slots_(3 * reserved_slots_ + 4) {}

  CorpusCounts run(const RunOptions& run) {
    const Clock::time_point start = Clock::now();
    {
      std::vector<std::jthread> others;
      guard([&] {
        for (unsigned i = 1; i < run.threads; ++i)
          others.emplace_back([this] { guard([this] { work(); }); });
        work();
      });
    }
    if (failure_) std::rethrow_exception(failure_);
    run.count_as_parallel(Clock::now() - start - ordered_time_);
    return ledger_.position().counts;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Thread {
    std::unique_ptr<CorpusWorker> worker;
    RecordReader reader;
    std::shared_ptr<Shard> shard;
    bool has_just_read = false;
  };
  struct Share {
    DocumentBatch batch;
    std::shared_ptr<Shard> shard;
  };

  template <typename Work>
  void guard(Work work) {
    try {
      work();
    } catch (...) {
      const Lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  /// Runs `work` without the lock, and keeps its failure for the slot's turn.
  template <typename Work>
  static void attempt(Lock& lock, Slot& slot, Work work) {
    if (slot.error) return;
    lock.unlock();
    try {
      work();
    } catch (...) {
      slot.error = std::current_exception();
    }
    lock.lock();
  }

  void work() {
    Thread self{job_.make_worker(), RecordReader(options_), nullptr};
    Lock lock(mutex_);
    Cutter* cutter = self.worker->cutter();
    while (!failure_ && !(source_.is_exhausted() && next_commit_.first == next_shard_)) {
      // While others wait for shards, the worker that has just read one reads on.
      const bool should_read = !source_.has_shard() || waiting_ > 0;
      if (!committing_ && done_.contains(next_commit_) && (waiting_ == 0 || !self.has_just_read)) {
        commit(lock);
      } else if (!shares_.empty() && has_slot_for(shares_.begin()->first.first)) {
        take_share(lock, self);
      } else if (shares_.empty() && should_read && source_.read(lock, cutter)) {
        changed_.notify_one();
        self.has_just_read = true;
        continue;
      } else if (shares_.empty() && source_.has_shard() && has_slot_for(next_shard_)) {
        take_shard(lock, self);
      } else if (source_.read_ahead(lock, cutter)) {
        changed_.notify_one();
      } else if (!self.has_just_read) {
        ++waiting_;
        changed_.wait(lock);
        --waiting_;
      }
      self.has_just_read = false;
    }
    changed_.notify_all();
  }

  /// While a huge record is being read, later shards fill the slots and wait behind it. Some are
  /// kept for the shard whose turn it is, or its shares would pass through one slot in single file.
  bool has_slot_for(uint64_t shard) const {
    return free_slots_.size() > (shard == next_commit_.first ? 0 : reserved_slots_);
  }

  /// The slot that was freed last, whose buffers are the likeliest to be in a cache.
  Slot take_slot() {
    Slot slot = std::move(free_slots_.back());
    free_slots_.pop_back();
    if (slot.result == nullptr) slot.result = job_.make_result();
    return slot;
  }

  void take_shard(Lock& lock, Thread& self) {
    Slot slot = take_slot();
    Cutter* cutter = self.worker->cutter();
    if (self.shard == nullptr) self.shard = std::make_shared<Shard>();
    source_.take(*self.shard);
    slot.error = self.shard->error;
    if (waiting_ > 0) changed_.notify_one();

    const uint64_t number = next_shard_++;
    std::vector<DocumentBatch> others;
    attempt(lock, slot, [&] {
      load_range(options_, *self.shard, cutter);
      self.reader.read(*self.shard, slot.batch);
      others = divide(slot.batch, options_.shard_size, cutter);
    });
    // A huge record covers many shards. They must not use up the slots while it is being read.
    if (slot.batch.parts.empty() && !slot.error) {
      done_[{number, 0}].batch = std::move(slot.batch);
      free_slots_.push_back(std::move(slot));
      return changed_.notify_all();
    }
    // A shard that is shared lives until its last batch is done, and is not reused.
    std::shared_ptr<Shard> shared = others.empty() ? nullptr : std::exchange(self.shard, nullptr);
    for (size_t i = 0; i < others.size(); ++i)
      shares_[{number, i + 1}] = {std::move(others[i]), shared};
    if (shared != nullptr) changed_.notify_all();
    process(lock, self, slot, {number, 0}, std::move(shared));
  }

  void take_share(Lock& lock, Thread& self) {
    Slot slot = take_slot();
    auto node = shares_.extract(shares_.begin());
    slot.batch = std::move(node.mapped().batch);
    process(lock, self, slot, node.key(), std::move(node.mapped().shard));
  }

  void process(Lock& lock, Thread& self, Slot& slot, Position position,
               std::shared_ptr<Shard> shared) {
    attempt(lock, slot, [&] {
      self.worker->process(slot.batch, *slot.result);
      shared.reset();
    });
    done_[position] = std::move(slot);
  }

  void commit(Lock& lock) {
    Slot slot = std::move(done_.extract(next_commit_).mapped());
    committing_ = true;
    bool saves = false;
    const Clock::time_point start = Clock::now();
    attempt(lock, slot, [&] {
      ledger_.record(slot.batch);
      if (slot.result != nullptr) slot.result->commit(slot.batch);
      saves = slot.batch.next_offset && job_.wants_to_save && job_.wants_to_save();
    });
    const auto finish = [&] {
      ++finishing_;
      if (slot.result != nullptr) attempt(lock, slot, [&] { slot.result->finish(); });
      --finishing_;
    };
    if (saves) {
      finish();
      changed_.wait(lock, [&] { return finishing_ == 0 || failure_; });
      if (!failure_) attempt(lock, slot, [&] { job_.save(ledger_.position()); });
    }
    if (!slot.error) {
      committing_ = false;
      ordered_time_ += Clock::now() - start;
      ++next_commit_.second;
      if (slot.batch.ends_shard) next_commit_ = {next_commit_.first + 1, 0};
      changed_.notify_all();
    }
    if (!saves) finish();
    if (slot.error && !failure_) failure_ = slot.error;
    if (slot.result != nullptr) free_slots_.push_back(std::move(slot));
    changed_.notify_all();
  }

  const CorpusJob& job_;
  const InputOptions& options_;
  ShardSource source_;  // Guarded by the mutex.
  Ledger ledger_;
  size_t reserved_slots_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::vector<Slot> free_slots_;
  std::map<Position, Share> shares_;
  std::map<Position, Slot> done_;
  uint64_t next_shard_ = 0;
  Position next_commit_{0, 0};
  size_t waiting_ = 0;  // Workers with nothing to do.
  size_t finishing_ = 0;
  Clock::duration ordered_time_{};  // Spent in commits, one at a time.
  bool committing_ = false;
  std::exception_ptr failure_;
};

}  // namespace

CorpusCounts run_corpus_job(const CorpusJob& job, const InputOptions& options,
                            std::span<const Input> inputs, const RunOptions& run) {
  CorpusCounts counts;
  std::exception_ptr failure;
  try {
    counts = Pool(job, options, inputs, run).run(run);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // An input that changes often looks damaged, and this is the better explanation.
  for (const Input& input : inputs) check_unchanged(input);
  if (failure) std::rethrow_exception(failure);
  return counts;
}

}  // namespace tokmill
