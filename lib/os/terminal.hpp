#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>

namespace tokmill {

inline bool stdout_is_terminal() { return isatty(STDOUT_FILENO) == 1; }
inline bool stderr_is_terminal() { return isatty(STDERR_FILENO) == 1; }

/// Of the one behind the standard error.
inline size_t terminal_width() {
  constexpr size_t kUsual = 80;
  winsize size{};
  const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return is_known ? size.ws_col : kUsual;
}

}  // namespace tokmill
