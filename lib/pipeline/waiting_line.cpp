#include "lib/pipeline/waiting_line.hpp"

#include <cassert>

namespace tokmill {
namespace {

/// Very short records make it a hundred times their size if they are bad.
uint64_t notes_of(const DoneBatch& done) {
  constexpr uint64_t kFault = 192;  // With its cause.
  return sizeof done + done.batch.member.name.size() + done.batch.faults.size() * kFault;
}

}  // namespace

WaitingLine::WaitingLine(Place head, unsigned threads)
    : head_(head),
      most_bulk_((uint64_t{20} << 20) + uint64_t{threads} * (1536 << 10)),
      most_notes_((uint64_t{8} << 20) + uint64_t{threads} * (1 << 20)) {}

void WaitingLine::add(DoneBatch done) {
  assert(done.place >= head_);
  const bool is_shelved = done.tape.size > 0;
  notes_ += notes_of(done);
  bytes_on_shelf_ += done.tape.size;
  if (!is_shelved) bulk_ += done.bulk;
  if (is_shelved && (shelved_.empty() || done.place < shelved_.begin()->first)) {
    may_fetch_ = 0;
    commit_first_ = 0;
  }
  const Place place = done.place;
  (is_shelved ? shelved_ : in_memory_).emplace(place, std::move(done));
}

DoneBatch WaitingLine::take(Batches& from, Batches::iterator which) {
  DoneBatch done = std::move(from.extract(which).mapped());
  notes_ -= notes_of(done);
  bytes_on_shelf_ -= done.tape.size;
  if (&from == &in_memory_) bulk_ -= done.bulk;
  return done;
}

DoneBatch WaitingLine::take_head() {
  assert(has_head());
  DoneBatch done = take(in_memory_, in_memory_.begin());
  if (!done.error) head_ = done.next;
  commit_first_ -= std::min(commit_first_, done.bulk);
  return done;
}

DoneBatch WaitingLine::take_latest() {
  assert(can_make_room());
  return take(in_memory_, std::prev(in_memory_.end()));
}

/// It must fit in the first half of the memory, or it would soon be the latest there, and go back.
bool WaitingLine::should_fetch() {
  if (shelved_.empty()) return false;
  const DoneBatch& earliest = shelved_.begin()->second;
  if (earliest.place == head_ || earliest.bulk < may_fetch_) return true;
  if (commit_first_ > 0) return false;
  uint64_t bulk = 0;
  for (const auto& [place, done] : in_memory_) {
    if (place > earliest.place || 2 * bulk > most_bulk_) break;
    bulk += done.bulk;
  }
  may_fetch_ = most_bulk_ / 2 - std::min(most_bulk_ / 2, bulk);
  commit_first_ = most_bulk_ / 8;
  return earliest.bulk < may_fetch_;
}

DoneBatch WaitingLine::take_earliest_shelved() {
  assert(!shelved_.empty());
  may_fetch_ -= std::min(may_fetch_, shelved_.begin()->second.bulk);
  return take(shelved_, shelved_.begin());
}

}  // namespace tokmill
