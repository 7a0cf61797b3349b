#pragma once

#include <chrono>

#include "lib/io/remote/http.hpp"

namespace tokmill {

/// Throws a PassingError if the status is 408, 429, or one of a server's trouble.
void check_not_passing(const HttpResponse& response);

/// Waits between the tries of one task, twice as long each time, or as the server has asked.
class Retries {
 public:
  struct Policy {
    uint64_t most;
    uint64_t most_if_unreachable;
    double first_seconds;
    /// So that many connections which fail together do not come back together.
    bool has_jitter = false;
    /// Is told of each wait that the server has asked for, or that makes the task take a second.
    std::function<void(const std::string&)> on_wait;
  };

  explicit Retries(const Policy& policy, const std::atomic<bool>* stop = nullptr)
      : policy_(policy), stop_(stop) {}

  /// False if there is to be no further try.
  bool wait_after(const PassingError& failure);
  /// For a task that has made progress.
  void restart() {
    done_ = 0;
    started_ = std::chrono::steady_clock::now();
  }

 private:
  bool is_stopped() const { return stop_ != nullptr && *stop_; }

  const Policy& policy_;
  const std::atomic<bool>* stop_;
  uint64_t done_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

/// Calls `attempt` until it throws no PassingError, or there have been enough tries.
template <typename Attempt>
auto with_retries(Retries& retries, Attempt attempt) {
  while (true) {
    try {
      return attempt();
    } catch (const PassingError& failure) {
      if (!retries.wait_after(failure)) throw;
    }
  }
}

}  // namespace tokmill
