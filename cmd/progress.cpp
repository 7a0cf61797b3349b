#include "cmd/progress.hpp"

#include <algorithm>
#include <cstdio>

#include "cmd/numbers.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/terminal.hpp"

namespace tokmill::cmd {
namespace {

using namespace std::chrono_literals;

bool stderr_can_redraw() { return stderr_is_terminal() && environment("TERM") != "dumb"; }

}  // namespace

Progress::Progress() : on_terminal_(stderr_can_redraw()) {}

void Progress::update(uint64_t done, uint64_t total) {
  const Clock::time_point now = Clock::now();
  const bool starts_pass = done < done_ || !started_;
  done_ = done;
  if (starts_pass) {
    started_ = now;
    last_shown_ = now;
    first_done_ = done;
  }
  if (now - last_shown_ < (on_terminal_ ? 100ms : 5000ms)) return;
  last_shown_ = now;

  const double rate =
      double(done - first_done_) / std::chrono::duration<double>(now - *started_).count();
  const double fraction = total > 0 ? std::min(1.0, double(done) / double(total)) : 0;
  std::string line = fmt::format("{}, {}/s", byte_size(double(done)), byte_size(rate));
  if (total > 0 && done > first_done_) {
    line = fmt::format("{:3}%  {} of {}, {}/s, {} left", int(100 * fraction),
                       byte_size(double(done)), byte_size(double(total)), byte_size(rate),
                       duration(double(total - std::min(done, total)) / rate));
  }
  if (!on_terminal_) {
    std::fprintf(stderr, "%s\n", line.c_str());
    return;
  }
  constexpr size_t kTextWidth = 54;
  const size_t width = terminal_width();
  if (total > 0 && width >= kTextWidth + 10) {
    const size_t cells = std::min<size_t>(width - kTextWidth, 40);
    const auto filled = size_t(fraction * double(cells));
    line =
        fmt::format("[{}{}] {}", std::string(filled, '='), std::string(cells - filled, ' '), line);
  }
  std::fprintf(stderr, "\r%s\x1B[K", line.substr(0, width - 1).c_str());
  bar_shown_ = true;
}

void Progress::clear() {
  if (bar_shown_) std::fputs("\r\x1B[K", stderr);
  bar_shown_ = false;
}

}  // namespace tokmill::cmd
