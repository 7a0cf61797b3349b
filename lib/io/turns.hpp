#pragma once

#include <cstdint>
#include <functional>

#include "lib/os/mutex.hpp"

namespace tokmill {

class Turns;

/// One thread's part in a job whose tasks have an order. The thread does what it can of a task at
/// once, and what must happen in order between wait() and pass().
class Seat {
 public:
  Seat(Turns& turns, size_t thread) : turns_(turns), thread_(thread) {}

  /// From 0.
  size_t thread() const { return thread_; }

  /// Ends the thread's last task, and calls `deal()` to get its next, while no other thread does.
  /// False if that returns false, or if the job has failed.
  bool take(const std::function<bool()>& deal);
  /// The same for a job of `count` tasks, which need only their numbers.
  bool take_one_of(uint64_t count) {
    return take([&] { return number_ < count; });
  }
  /// The number of the task that was taken last, from 0.
  uint64_t task() const { return number_; }
  /// Returns once all earlier tasks have passed. It may be called again.
  void wait();
  /// Lets later tasks go ahead. A task that needs no turn may pass without waiting.
  void pass();

 private:
  friend void take_turns(unsigned, const std::function<void(Seat&)>&);

  enum class State { kPassed, kTaken, kInTurn };

  Turns& turns_;
  size_t thread_;
  State state_ = State::kPassed;
  uint64_t number_ = 0;
  std::condition_variable bell_;
};

/// Calls `work` once on each thread. If tasks fail before they pass, it throws the failure of the
/// earliest.
void take_turns(unsigned threads, const std::function<void(Seat&)>& work);

}  // namespace tokmill
