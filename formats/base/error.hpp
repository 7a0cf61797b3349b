#pragma once

// Newer versions keep fmt::format() in the larger header.
#if __has_include(<fmt/base.h>)
#include <fmt/format.h>
#else
#include <fmt/core.h>
#endif

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tokmill {

/// Bad data or failed I/O. The message is for the user: the place, the cause, what to do.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Options that are wrong whatever the corpus holds.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// One in an expression, which is best shown by pointing at it.
class PointedError : public UsageError {
 public:
  PointedError(const std::string& message, std::string excerpt, size_t characters_before)
      : UsageError("{}", message), line(std::move(excerpt)), column(characters_before) {}

  std::string line;  ///< Safe to print.
  size_t column;
};

/// A failure of the system, such as a full disk, after which the same job may succeed.
class IoError : public Error {
 public:
  using Error::Error;
};

/// Runs `work`, and puts `place` in front of any error about its data.
template <typename Work>
auto with_place(std::string_view place, Work&& work) {
  try {
    return work();
  } catch (const UsageError&) {
    throw;
  } catch (const IoError& error) {
    throw IoError("{}: {}", place, error.what());
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

/// `text` in quotes for a message: cut short, with controls and invalid bytes escaped.
std::string quote(std::string_view text);

/// `text` with everything that a terminal would act on escaped, except line feeds and tabs.
std::string printable(std::string_view text);

/// The same with those two escaped as well, so that no text can forge a line of a log.
std::string one_line(std::string_view text);

/// A file's name as valid UTF-8, which no other name shares. Invalid bytes become \xNN, and a name
/// that then holds \x has its own backslashes doubled.
std::string spell_name(std::string_view path);

}  // namespace tokmill
