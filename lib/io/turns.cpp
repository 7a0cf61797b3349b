#include "lib/io/turns.hpp"

#include <cassert>
#include <map>
#include <set>

#include "lib/io/parallel.hpp"

namespace tokmill {

/// What the seats share.
class Turns {
 public:
  /// Ends a thread's work once another has failed.
  struct Abandoned {};

  void fail(std::exception_ptr failure) NOT_HOLDING(mutex) {
    const MutexLock lock(mutex);
    if (!first_failure) first_failure = std::move(failure);
    for (const auto& [number, bell] : waiting) bell->notify_one();
  }

  Mutex dealing;
  uint64_t dealt GUARDED_BY(dealing) = 0;
  bool has_ended GUARDED_BY(dealing) = false;

  Mutex mutex;
  uint64_t turn GUARDED_BY(mutex) = 0;
  std::set<uint64_t> passed_early GUARDED_BY(mutex);
  std::map<uint64_t, std::condition_variable*> waiting GUARDED_BY(mutex);
  std::exception_ptr first_failure GUARDED_BY(mutex);
};

bool Seat::take(const std::function<bool()>& deal) {
  pass();
  {
    const MutexLock lock(turns_.mutex);
    if (turns_.first_failure) return false;
  }
  const MutexLock lock(turns_.dealing);
  if (turns_.has_ended) return false;
  // It has its number first, since a failure to deal it also has its place in the order.
  number_ = turns_.dealt++;
  state_ = State::kTaken;
  turns_.has_ended = true;
  turns_.has_ended = !deal();
  return !turns_.has_ended;
}

void Seat::wait() {
  assert(state_ != State::kPassed);
  if (state_ == State::kInTurn) return;
  const MutexLock lock(turns_.mutex);
  turns_.waiting[number_] = &bell_;
  while (turns_.turn != number_ && !turns_.first_failure) turns_.mutex.wait(bell_);
  turns_.waiting.erase(number_);
  if (turns_.first_failure) throw Turns::Abandoned();
  state_ = State::kInTurn;
}

void Seat::pass() {
  if (state_ == State::kPassed) return;
  const MutexLock lock(turns_.mutex);
  turns_.passed_early.insert(number_);
  state_ = State::kPassed;
  while (turns_.passed_early.erase(turns_.turn) > 0) ++turns_.turn;
  if (const auto next = turns_.waiting.find(turns_.turn); next != turns_.waiting.end())
    next->second->notify_one();
}

void take_turns(unsigned threads, const std::function<void(Seat&)>& work) {
  assert(threads > 0);
  Turns turns;
  in_parallel(threads, [&](size_t thread) {
    Seat seat(turns, thread);
    std::exception_ptr failure;
    try {
      work(seat);
      return seat.pass();
    } catch (...) {
      failure = std::current_exception();
    }
    try {
      if (seat.state_ == Seat::State::kTaken) seat.wait();
    } catch (const Turns::Abandoned&) {
      return;
    }
    turns.fail(failure);
  });
  const MutexLock lock(turns.mutex);
  if (turns.first_failure) std::rethrow_exception(turns.first_failure);
}

}  // namespace tokmill
