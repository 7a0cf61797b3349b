#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace tokmill::cmd {

/// Progress on stderr: a bar that redraws itself on a terminal, and a line now and then elsewhere.
class Progress {
 public:
  Progress();

  /// In bytes. A total of 0 is unknown.
  void update(uint64_t done, uint64_t total);
  /// Erases the bar, so that a message can take its line.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  uint64_t done_ = 0;        // Going back means that another pass has begun.
  uint64_t first_done_ = 0;  // A resumed job starts part of the way.
  bool bar_shown_ = false;
  std::optional<Clock::time_point> started_;
  Clock::time_point last_shown_;
};

}  // namespace tokmill::cmd
