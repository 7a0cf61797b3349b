#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <vector>

#include "formats/base/error.hpp"
#include "formats/base/json.hpp"
#include "lib/io/publisher.hpp"
#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

/// Lets a job that was stopped go on where it was. A checkpoint describes what the publishers'
/// temporaries hold, and is written once that is on disk, by a thread of its own.
class Checkpoints {
 public:
  /// `tokenizer` and `options` stand for all but the inputs that bears on the output.
  Checkpoints(std::vector<Publisher*> publishers, std::span<const Input> inputs, Json tokenizer,
              Json options, const RunOptions& run);

  /// Passes the state of an earlier run of this job to `apply`, which throws an Error if the
  /// temporaries do not hold what it says. If there is none to use, it warns why and returns false.
  /// An IoError passes, and leaves the checkpoint for the next try.
  bool restore(const std::function<void(const Json&)>& apply);

  bool is_always_due() const { return enabled_ && run_.checkpoint_seconds == 0.0; }
  /// If so, save() must follow. It may be asked while that runs.
  bool is_due();
  /// All that `state` describes must have been written.
  void save(Json state);
  /// Waits for the last save, and throws its failure.
  void finish();

  /// Runs `work`. If that fails for another cause than the data, the temporaries are kept.
  template <typename Work>
  void guard(Work work) {
    try {
      work();
    } catch (const IoError&) {
      end_after_failure(true);
      throw;
    } catch (const Error&) {
      end_after_failure(false);
      throw;
    } catch (...) {
      end_after_failure(true);
      throw;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  void write(const std::string& text);
  void end_after_failure(bool keeps);

  std::vector<Publisher*> publishers_;
  const RunOptions& run_;
  Json job_;
  bool enabled_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point saved_ = started_;
  std::atomic<bool> is_saving_ = false;
  std::future<void> saving_;
};

/// The names of the members in which two objects differ, with commas between them.
std::string list_differences(const Json& a, const Json& b);

/// Each file's path, size, and times or version, for a manifest.
Json describe_inputs(std::span<const Input> inputs);

}  // namespace tokmill
