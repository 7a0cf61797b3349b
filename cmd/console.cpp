#include "cmd/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "cmd/numbers.hpp"
#include "formats/base/environment.hpp"
#include "lib/io/cpus.hpp"
#include "lib/io/file.hpp"
#include "lib/pretokenize/scanner.hpp"

namespace tokmill::cmd {
namespace {

std::unique_ptr<spdlog::logger> make_logger() {
  const bool plain = !environment("NO_COLOR").empty();
  using Mode = spdlog::color_mode;
  auto sink = std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(plain ? Mode::never
                                                                              : Mode::automatic);
  auto logger = std::make_unique<spdlog::logger>("tokmill", std::move(sink));
  logger->set_level(spdlog::level::debug);
  return logger;
}

[[noreturn]] void fail_output() {
  if (errno == EPIPE) throw ClosedPipe();
  throw_errno("<stdout>", "write");
}

}  // namespace

Console::Console() : stdout_is_terminal_(isatty(STDOUT_FILENO) == 1), logger_(make_logger()) {}
Console::~Console() = default;

OptionGroup Console::options() {
  return {"General",
          {number("-j,--threads", "Threads to use (default: the CPUs allowed)", threads_, 1, 4096),
           flag("-q,--quiet", "Show only warnings and errors", quiet_),
           flag("-v,--verbose", "Show more about the run", verbose_),
           flag("--json", "Print the result as one JSON object", json_)}};
}

OptionGroup Console::checkpoint_options() {
  return {"Resuming",
          {{"--checkpoint-every", "SECONDS", "Default: 0.25 at first, and up to 30",
            [this](const std::string& text) { checkpoint_seconds_ = parse_real(text, 0); }},
           flag("--no-checkpoint", "Neither write checkpoints nor resume", checkpoints_, false)},
          true};
}

RunOptions Console::run_options(uint64_t workers) {
  const uint64_t by_default = std::min<uint64_t>(usable_cpus(), workers > 0 ? workers : UINT64_MAX);
  RunOptions run{.threads = unsigned(threads_ > 0 ? threads_ : by_default),
                 .on_warning = [this](const std::string& message) { warn(message); },
                 .on_note = [this](const std::string& message) { info(message); },
                 .on_parallel_time = [this](double seconds) { parallel_seconds_ += seconds; },
                 .checkpoints = checkpoints_,
                 .checkpoint_seconds = checkpoint_seconds_};
  if (!quiet_)
    run.on_progress = [this](uint64_t done, uint64_t total) { progress_.update(done, total); };
  detail(
      fmt::format("{} with the {} kernel", counted(run.threads, "thread"), chosen_kernel().name));
  return run;
}

double Console::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Console::log(int level, std::string_view message) {
  progress_.clear();
  logger_->set_pattern(level >= spdlog::level::warn ? "tokmill: %^%l:%$ %v" : "%v");
  logger_->log(spdlog::level::level_enum(level), printable(message));
}

void Console::error(std::string_view message) { log(spdlog::level::err, message); }
void Console::warn(std::string_view message) { log(spdlog::level::warn, message); }

void Console::info(std::string_view message) {
  if (!quiet_) log(spdlog::level::info, message);
}

void Console::detail(std::string_view message) {
  if (verbose_ && !quiet_) log(spdlog::level::debug, message);
}

void Console::print(std::string_view text) {
  progress_.clear();
  std::string escaped;
  if (stdout_is_terminal_) text = escaped = printable(text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size()) fail_output();
}

void Console::print_result(Json result) {
  result.set("seconds", seconds());
  if (json_) print_json(result);
}

std::function<void(std::string_view)> Console::printer_for(const std::string& path) {
  if (json_ && path == "-") throw UsageError("--json and an output of - cannot share the stdout");
  return [this](std::string_view text) { print(text); };
}

void Console::flush() {
  progress_.clear();
  if (std::fflush(stdout) != 0) fail_output();
}

}  // namespace tokmill::cmd
