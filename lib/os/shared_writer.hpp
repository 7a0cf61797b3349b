#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "lib/io/file.hpp"

namespace tokmill {

/// Lets many threads write to one file at the same time.
///
/// Linux locks a file for the whole of a write(), page allocation included, which would cap a job
/// at one core's rate of writing. Page faults take no such lock. So a thread that finds another one
/// writing copies into a mapping instead. That costs more, and is done only then.
class SharedWriter {
 public:
  explicit SharedWriter(const File& file) : file_(file) {}

  /// The file may end up longer than what was written.
  void write_at(uint64_t offset, std::string_view bytes);
  /// False, with no harm done, if write() must do it: that also names any real trouble.
  bool write_mapped(uint64_t offset, std::string_view bytes);
  /// Call it before the file shrinks.
  void unmap();

 private:
  std::shared_ptr<char> window_at(uint64_t start);

  const File& file_;
  std::atomic<unsigned> writing_ = 0;  // Threads within write().
  std::atomic<bool> can_map_ = true;

  std::mutex mutex_;  // Guards all below.
  std::shared_ptr<char> window_;
  uint64_t window_start_ = 0;
};

}  // namespace tokmill
