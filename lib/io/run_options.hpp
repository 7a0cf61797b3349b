#pragma once

#include <chrono>
#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lib/os/file_system.hpp"

namespace tokmill {

/// How a job runs and reports. None of it changes a result. Callbacks come one at a time.
struct RunOptions {
  unsigned threads = 1;
  unsigned cpus = UINT_MAX;  ///< How many threads can run at once.
  /// In bytes, as they are on disk. The total is 0 if an input is a pipe.
  std::function<void(uint64_t done, uint64_t total)> on_progress;
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_note;
  /// For those who ask why the job does what it does.
  std::function<void(const std::string&)> on_detail;
  /// Of a request that has failed. Unlike the others, it may be called from any thread at any time.
  std::function<void(const std::string&)> on_retry;
  /// Gets the seconds for which every thread could work.
  std::function<void(double)> on_parallel_time;
  bool checkpoints = true;
  std::optional<double> checkpoint_seconds;  ///< Between two. By default it grows with the job.
  bool offers_on_error = true;               ///< Errors may point to --on-error and --encoding.
  FileSystem* file_system = &real_file_system();  ///< For the outputs.

  void progress(uint64_t done, uint64_t total) const {
    if (on_progress) on_progress(done, total);
  }
  void count_as_parallel(std::chrono::duration<double> time) const {
    if (on_parallel_time) on_parallel_time(time.count());
  }
  void warn(const std::string& message) const {
    if (on_warning) on_warning(message);
  }
  void note(const std::string& message) const {
    if (on_note) on_note(message);
  }
  void detail(const std::string& message) const {
    if (on_detail) on_detail(message);
  }
};

}  // namespace tokmill
