#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/os/file.hpp"

namespace tokmill {

/// Lets many threads write to one file at the same time.
///
/// One thread writes at a time, or four on a network's file system. The others leave their bytes to
/// the next of those, which writes neighbouring ones in a single call.
///
/// Linux locks a file for the whole of a write(), page allocation included, which would cap a job
/// at one core's rate of writing. Page faults take no such lock. So once writing keeps half a core
/// busy, a thread that finds another one at it copies into a mapping instead, where the file system
/// allows. That costs twice as much, and so pays only on a machine of several cores.
class SharedWriter {
 public:
  explicit SharedWriter(const File& file);

  /// The file may end up longer than what was written.
  void write_at(uint64_t offset, std::string_view bytes);
  /// False, with no harm done, if write() must do it: that also names any real trouble.
  bool write_mapped(uint64_t offset, std::string_view bytes);
  void write_gathered(uint64_t offset, std::string_view bytes);
  /// Call it before the file shrinks.
  void unmap();

 private:
  /// A write that waits to be gathered.
  struct Request {
    uint64_t offset;
    std::string_view bytes;
    bool is_done = false;
    std::exception_ptr failure;
  };

  std::shared_ptr<char> window_at(uint64_t start);
  void note_work(std::chrono::nanoseconds cpu_time);
  void write_requests(std::span<Request*> requests) const;

  const File& file_;
  const bool is_local_;                // On a file system that allows mapped writes.
  std::atomic<unsigned> writing_ = 0;  // Threads within write().
  std::atomic<bool> can_map_ = true;
  std::atomic<bool> is_crowded_ = false;

  std::mutex mutex_;  // Guards all below.
  std::shared_ptr<char> window_;
  uint64_t window_start_ = 0;
  std::vector<Request*> requests_;  // That no thread has taken up yet.
  unsigned gatherers_ = 0;
  std::chrono::steady_clock::time_point period_start_ = std::chrono::steady_clock::now();
  std::chrono::nanoseconds period_work_{};  // CPU time in write() since then.
  std::condition_variable written_;
};

}  // namespace tokmill
