#pragma once

#include <cassert>
#include <deque>

#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

/// The results that have been committed, until they have finished. A checkpoint waits here for all
/// before it, so that nothing has to wait for the checkpoint. It has no lock of its own.
class FinishQueue {
 public:
  struct Taken {
    uint64_t number;
    std::unique_ptr<BatchResult> result;
  };

  /// Either may be null.
  void add(std::unique_ptr<BatchResult> result, CorpusJob::Save save) {
    const bool is_finished = result == nullptr;
    if (!is_finished) untaken_.push_back({first_ + entries_.size(), std::move(result)});
    entries_.push_back({is_finished, std::move(save)});
    drop_finished();
  }

  bool has_untaken() const { return !untaken_.empty(); }
  Taken take() {
    Taken taken = std::move(untaken_.front());
    untaken_.pop_front();
    return taken;
  }
  void mark_finished(uint64_t number) {
    assert(number >= first_ && !entries_[number - first_].is_finished);
    entries_[number - first_].is_finished = true;
    drop_finished();
  }
  bool is_empty() const { return entries_.empty(); }

  /// Of the checkpoints before which all has finished, only the latest is kept.
  bool has_save() const { return save_ != nullptr; }
  CorpusJob::Save take_save() { return std::exchange(save_, nullptr); }

 private:
  struct Entry {
    bool is_finished;
    CorpusJob::Save save;
  };

  void drop_finished() {
    while (!entries_.empty() && entries_.front().is_finished) {
      if (entries_.front().save) save_ = std::move(entries_.front().save);
      entries_.pop_front();
      ++first_;
    }
  }

  std::deque<Entry> entries_;  // From the earliest that has not finished.
  uint64_t first_ = 0;         // Its number.
  std::deque<Taken> untaken_;
  CorpusJob::Save save_;
};

}  // namespace tokmill
