#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {

class Console;

/// A flag, an option or a positional argument, described apart from the library that parses it.
struct Option {
  std::string names;       ///< Such as "-o,--output"; without a dash, a positional argument.
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  /// Gets each value, and throws a UsageError for a wrong one.
  std::function<void(const std::string&)> set;
  bool required = false;
  bool repeats = false;
  bool takes_many = false;           ///< Of the arguments that follow it.
  int values = 1;                    ///< How many it takes each time.
  std::vector<std::string> choices;  ///< Its values, if they can be listed.

  std::string long_name() const { return names.substr(names.rfind(',') + 1); }
  bool names_local_path() const {
    return value_name == "FILE" || value_name == "DIR" || value_name == "TOKENIZER";
  }
};

struct OptionGroup {
  std::string title;  ///< Empty to leave the options out of the help.
  std::vector<Option> options;
  bool needs_full_names = false;  ///< Even in a command that takes prefixes.
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<OptionGroup> groups;
  std::function<void(Console&)> run;
  bool takes_prefixes = false;  ///< Of long options, as argparse does.
};

Command encode_command(Console& console);
Command count_command();
Command tokenize_command();
Command compare_command();
Command inspect_command();
Command decode_command();
Command grep_command();
Command locate_command();
Command verify_command();
Command merge_command();
Command convert_command();
Command select_command();
Command dedup_command();
Command decontaminate_command();
Command mix_command();
Command shuffle_command();
Command split_command();
Command pack_command();
Command vocab_command();
Command phrases_command();
Command train_command();
Command fairseq_preprocess_command(Console& console);
Command megatron_preprocess_command(Console& console);
Command completions_command();
Command manual_command();

std::vector<Command> all_commands(Console& console);

inline Option flag(std::string names, std::string help, bool& target, bool value = true) {
  return {std::move(names), "", std::move(help), [&target, value](auto&) { target = value; }};
}

/// An option whose value is a text that is not empty.
inline Option text(std::string names, std::string value_name, std::string help,
                   std::string& target) {
  return {std::move(names), std::move(value_name), std::move(help),
          [&target](const std::string& value) {
            if (value.empty()) throw UsageError("the value is empty");
            target = value;
          }};
}

/// An option that takes any value, or with no `value_name` a flag, and does nothing.
inline Option ignored(std::string names, std::string value_name = "") {
  return {std::move(names), std::move(value_name), "", [](auto&) {}};
}

/// An option or argument that may be given many times.
inline Option list(std::string names, std::string value_name, std::string help,
                   std::vector<std::string>& target) {
  return {.names = std::move(names),
          .value_name = std::move(value_name),
          .help = std::move(help),
          .set = [&target](const std::string& value) { target.push_back(value); },
          .repeats = true};
}

inline Option many(Option option) {
  option.repeats = option.takes_many = true;
  return option;
}

inline Option required(Option option) {
  option.required = true;
  return option;
}

/// Each a word and what it means.
template <typename T>
using Choices = std::vector<std::pair<std::string, std::type_identity_t<T>>>;

/// From a table as in formats/base/names.hpp.
template <typename T, typename Row, size_t Size>
Choices<T> offered_in(const Row (&table)[Size]) {
  Choices<T> choices;
  for (const Row& row : table) {
    if (row.is_offered) choices.emplace_back(row.name, row.value);
  }
  return choices;
}

template <typename T>
Option choice(const std::string& names, const std::string& help, T& target,
              const Choices<T>& choices) {
  std::vector<std::string> words;
  for (const auto& entry : choices) words.push_back(entry.first);
  const std::string listed = join(words, "|");
  const auto set = [&target, listed, choices](const std::string& value) {
    for (const auto& [name, meaning] : choices) {
      if (name != value) continue;
      target = meaning;
      return;
    }
    throw UsageError("{} is not one of {}", quote(value), listed);
  };
  return {.names = names, .value_name = listed, .help = help, .set = set, .choices = words};
}

template <typename T, typename Row, size_t Size>
Option choice(const std::string& names, const std::string& help, T& target,
              const Row (&table)[Size]) {
  return choice(names, help, target, offered_in<T>(table));
}

}  // namespace tokmill::cmd
