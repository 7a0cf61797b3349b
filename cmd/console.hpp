#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "cmd/command.hpp"
#include "cmd/progress.hpp"
#include "formats/base/json.hpp"
#include "lib/pipeline/corpus_job.hpp"

namespace spdlog {
class logger;
}

namespace tokmill::cmd {

/// Thrown when nobody reads the standard output any more. It ends the run quietly.
struct ClosedPipe {};

/// Everything that the user sees: results on stdout, and all else on stderr. Control characters
/// never reach a terminal.
class Console {
 public:
  Console();
  ~Console();

  /// The options that every command has.
  OptionGroup options();
  /// For the commands that can resume.
  OptionGroup checkpoint_options();
  bool wants_json() const { return json_; }
  /// `workers`, unless 0, limits the default number of threads.
  RunOptions run_options(uint64_t workers = 0);
  double seconds() const;
  /// Those that more threads would not have shortened: starting, committing in order, publishing.
  double serial_seconds() const { return seconds() - parallel_seconds_; }

  void error(std::string_view message);
  /// A warning is given once, however often it comes.
  void warn(std::string_view message);
  void info(std::string_view message);
  void detail(std::string_view message);

  /// Writes to the standard output.
  void print(std::string_view text);
  /// Whether that is a terminal, whose user has not asked for NO_COLOR.
  bool has_colour() const;
  /// For text with colours, in which the caller has made all else printable().
  void print_styled(std::string_view text);
  void print_json(const Json& result);
  /// With the `seconds` added, if --json was given.
  void print_result(Json result);
  void flush();
  /// For a job whose output `path` may be "-". Throws a UsageError if --json needs the stdout too.
  std::function<void(std::string_view)> printer_for(const std::string& path);

 private:
  void log(int level, std::string_view message);
  /// Safe from any thread.
  void tell_of_retry(std::string_view message);

  std::atomic<double> next_retry_told_ = 0;
  bool quiet_ = false;
  bool verbose_ = false;
  bool json_ = false;
  uint64_t threads_ = 0;
  double parallel_seconds_ = 0;
  bool checkpoints_ = true;
  std::optional<double> checkpoint_seconds_;
  bool stdout_is_terminal_;
  std::set<uint64_t> warnings_;  // Their hashes.
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::unique_ptr<spdlog::logger> logger_;
  Progress progress_;
};

}  // namespace tokmill::cmd
