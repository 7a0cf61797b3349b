#pragma once

#include <map>

#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

/// A batch that has been processed.
struct DoneBatch {
  Place place;
  Place next;  ///< Of the batch after it.
  DocumentBatch batch;
  bool has_result = false;              ///< A batch without parts has none.
  std::unique_ptr<BatchResult> result;  ///< Null while it is on the shelf.
  std::exception_ptr error;             ///< It waits its turn, like any result.
  Shelf::Tape tape;                     ///< Its parts and its result, while they are on the shelf.
  uint64_t bulk = 0;                    ///< The memory of those two.

  /// Passes those two.
  void transfer(Transfer& transfer) {
    transfer.array(batch.parts);
    transfer.array(batch.kept);
    if (has_result) result->transfer(transfer);
  }
};

/// The batches that wait for their turn. It keeps the earliest in memory, and says which of the
/// others go to the shelf and come back. It has no lock of its own.
class WaitingLine {
 public:
  WaitingLine(Place head, unsigned threads);

  /// The place whose turn it is.
  Place head() const { return head_; }
  bool has_head() const { return !in_memory_.empty() && in_memory_.begin()->first == head_; }
  /// Moves the head on, unless the batch has failed.
  DoneBatch take_head();

  /// It is on the shelf if its tape is not empty.
  void add(DoneBatch done);

  /// Whether work on a later batch than the head may begin.
  bool has_room() const { return bulk_ < most_bulk_ && notes_ < most_notes_; }
  bool is_half_empty() const { return has_room() && 2 * bulk_ < most_bulk_; }

  /// Whether shelving the latest batches in memory would make room.
  bool can_make_room() const { return bulk_ >= most_bulk_ && notes_ < most_notes_ && !has_head(); }
  DoneBatch take_latest();

  /// Whether the earliest batch on the shelf will soon be needed.
  bool should_fetch();
  DoneBatch take_earliest_shelved();

  uint64_t bytes_on_shelf() const { return bytes_on_shelf_; }

 private:
  using Batches = std::map<Place, DoneBatch>;

  DoneBatch take(Batches& from, Batches::iterator which);

  Place head_;
  Batches in_memory_;
  Batches shelved_;
  const uint64_t most_bulk_;
  const uint64_t most_notes_;
  uint64_t bulk_ = 0;   // Of the batches in memory.
  uint64_t notes_ = 0;  // The memory that all take wherever they are.
  uint64_t bytes_on_shelf_ = 0;
  // What should_fetch() has found, so that it need not walk the batches each time.
  uint64_t may_fetch_ = 0;     // So much bulk still fits.
  uint64_t commit_first_ = 0;  // So much must be committed before it looks again.
};

}  // namespace tokmill
