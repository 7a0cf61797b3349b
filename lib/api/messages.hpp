#pragma once

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

/// A message names options as flags. Callers of the libraries know them as arguments.
namespace tokmill {

inline std::string without_flags(std::string message) {
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"--special-tokens ", "special_tokens="},
      {"--special:", "special:"},
      {"--rules ", "rules="},
      {"--rules", "rules"},
      {"--pattern", "the argument `pattern`"},
      {"--chat-template FILE", "the argument `template`"},
      {"--chat-var", "variables"},
      {"--date ", "date="},
      {"--date", "date"},
      {"--train-on ", "train_on="},
      {"--dtype ", "dtype="},
      {"--key", "the key \"messages\""}};
  for (const auto& [flag, argument] : kSpellings) message = replace_all(message, flag, argument);
  return message;
}

/// Runs `work`, and rewrites the message of any Error.
template <typename Work>
auto with_arguments_named(Work work) {
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError("{}", without_flags(error.what()));
  } catch (const IoError&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}", without_flags(error.what()));
  }
}

}  // namespace tokmill
