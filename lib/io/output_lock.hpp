#pragma once

#include <optional>
#include <string>

#include "lib/io/run_options.hpp"
#include "lib/os/file.hpp"

namespace tokmill {

/// Keeps two runs from writing one prefix.
///
/// flock() does that where it works. Some file systems lack it, and some lock only one machine, so
/// the holder also signs the file. A signature of a process that is still running here stops the
/// next run. One from another machine cannot be judged, so the later run signs over it, and the
/// earlier one stops when it next looks.
class OutputLock {
 public:
  static constexpr std::string_view kSuffix = ".lock";

  /// If another run holds the prefix, it `waits`, or throws an Error.
  OutputLock(const std::string& prefix, bool waits, const RunOptions& run);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

  const std::string& path() const { return path_; }
  /// Whether an earlier run could still be writing to the files that it opened.
  bool may_have_rival() const { return may_have_rival_; }
  /// False once another run has signed over it.
  bool is_held() const;
  /// Throws an Error if that has happened.
  void check_held() const;

 private:
  bool try_to_take(bool waits, const RunOptions& run);

  std::string prefix_;
  std::string path_;
  std::string signature_;
  std::optional<File> file_;
  bool may_have_rival_ = false;
};

}  // namespace tokmill
