#include "cmd/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>

#include <cerrno>
#include <cstdio>

#include "cmd/numbers.hpp"
#include "formats/base/bytes.hpp"
#include "formats/base/utf8.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/file.hpp"
#include "lib/os/limits.hpp"
#include "lib/os/terminal.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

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

/// Only a file's name can be invalid UTF-8 in a result, and JSON would blur it.
Json spell_names(const Json& value) {
  if (value.is_string()) {
    const bool is_valid = utf8::find_invalid(value.string()) == std::string::npos;
    return is_valid ? value : Json(spell_name(value.string()));
  }
  if (value.is_array()) {
    Json::Array items = value.array();
    for (Json& item : items) item = spell_names(item);
    return items;
  }
  if (!value.is_object()) return value;
  Json::Object members = value.object();
  for (Json::Member& member : members) member.second = spell_names(member.second);
  return members;
}

[[noreturn]] void fail_output() {
  if (errno == EPIPE) throw ClosedPipe();
  throw_errno("<stdout>", "write");
}

}  // namespace

Console::Console() : stdout_is_terminal_(tokmill::stdout_is_terminal()), logger_(make_logger()) {}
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
  const unsigned cpus = default_threads();
  const uint64_t by_default = std::min<uint64_t>(cpus, workers > 0 ? workers : UINT64_MAX);
  const auto wanted = unsigned(threads_ > 0 ? threads_ : by_default);
  RunOptions run{.threads = std::min(wanted, threads_within_limits()),
                 .cpus = cpus,
                 .on_warning = [this](const std::string& message) { warn(message); },
                 .on_note = [this](const std::string& message) { info(message); },
                 .on_detail = [this](const std::string& message) { detail(message); },
                 .on_retry = [this](const std::string& message) { tell_of_retry(message); },
                 .on_parallel_time = [this](double seconds) { parallel_seconds_ += seconds; },
                 .checkpoints = checkpoints_,
                 .checkpoint_seconds = checkpoint_seconds_};
  if (run.threads < wanted && threads_ > 0) {
    warn(fmt::format("the limit on memory (see ulimit -v and -d) has room for only {}, not {}",
                     counted(run.threads, "thread"), wanted));
  }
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
  logger_->log(spdlog::level::level_enum(level), one_line(message));
}

void Console::error(std::string_view message) { log(spdlog::level::err, message); }

void Console::warn(std::string_view message) {
  if (warnings_.insert(hash_bytes(message)).second) log(spdlog::level::warn, message);
}

/// Many connections fail together, and one line tells as much as all of theirs.
void Console::tell_of_retry(std::string_view message) {
  constexpr double kPauseSeconds = 10;
  const double now = seconds();
  double due = next_retry_told_;
  if (now < due || !next_retry_told_.compare_exchange_strong(due, now + kPauseSeconds)) return;
  std::fputs(fmt::format("tokmill: warning: {}\n", one_line(message)).c_str(), stderr);
}

void Console::info(std::string_view message) {
  if (!quiet_) log(spdlog::level::info, message);
}

void Console::detail(std::string_view message) {
  if (verbose_ && !quiet_) log(spdlog::level::debug, message);
}

void Console::print(std::string_view text) {
  stdout_is_terminal_ ? print_styled(printable(text)) : print_styled(text);
}

bool Console::has_colour() const { return stdout_is_terminal_ && environment("NO_COLOR").empty(); }

void Console::print_styled(std::string_view text) {
  progress_.clear();
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size()) fail_output();
}

void Console::print_json(const Json& result) { print(spell_names(result).dump() + '\n'); }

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
