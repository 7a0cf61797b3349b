#include "cmd/arguments.hpp"

#include <CLI/CLI.hpp>

#include "cmd/console.hpp"
#include "cmd/suggestions.hpp"
#include "cmd/version.hpp"
#include "formats/base/strings.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill::cmd {
namespace {

constexpr const char* kExamples = R"(Examples:
  tokmill encode corpus/ -t Qwen/Qwen3-8B -o data/train --append-eos
  tokmill inspect data/train
  tokmill decode data/train --range 0:3

Run 'tokmill COMMAND --help' for a command's options.)";

CLI::Option* add_option(CLI::App& app, const Option& option, Console& console) {
  const auto set = [&option](const std::string& value) {
    try {
      if (option.names_local_path() && is_url(value))
        throw UsageError("this takes a path on the disk, and no URL");
      option.set(value);
    } catch (const PointedError& error) {
      throw PointedError(option.long_name() + ": " + error.what(), error.line, error.column);
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", option.long_name(), error.what());
    }
  };
  if (option.value_name.empty())
    return app.add_flag_callback(
        option.names, [set] { set(""); }, option.help);
  const auto set_each = [set, &option, &console](const CLI::results_t& values) {
    if (option.repeats) {
      std::for_each(values.begin(), values.end(), set);
      return true;
    }
    if (std::count(values.begin(), values.end(), values.back()) < std::ssize(values)) {
      console.warn(fmt::format("{} is given more than once; only the last counts, which is {}",
                               option.long_name(), quote(values.back())));
    }
    set(values.back());
    return true;
  };
  const bool positional = !option.names.starts_with('-');
  CLI::Option* added = app.add_option(option.names, set_each, option.help);
  added->type_name(positional ? "" : option.value_name)->required(option.required);
  if (option.takes_many) added->expected(-1)->allow_extra_args();
  if (option.values > 1) added->type_size(option.values)->allow_extra_args(false);
  if (positional && !option.repeats) return added;
  return added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_group(CLI::App& app, const OptionGroup& group, Console& console) {
  for (const Option& option : group.options) add_option(app, option, console)->group(group.title);
}

/// The long option that `argument` starts, if there is just one and none has that very name.
std::string expand_prefix(const std::string& argument, const Command& command,
                          const OptionGroup& common) {
  const std::string given = argument.substr(0, argument.find('='));
  if (!given.starts_with("--") || given.size() == 2) return argument;
  std::vector<std::string> candidates;
  const auto search = [&](const OptionGroup& group) {
    for (const Option& option : group.options) {
      const std::string name = option.long_name();
      if (group.needs_full_names ? name == given : name.starts_with(given))
        candidates.push_back(name);
    }
  };
  std::for_each(command.groups.begin(), command.groups.end(), search);
  const size_t own = candidates.size();
  search(common);
  if (candidates.empty() || std::count(candidates.begin(), candidates.end(), given) > 0)
    return argument;
  // A prefix that worked with the replaced tool must not clash with an option of ours.
  if (own > 0) candidates.resize(own);
  if (candidates.size() > 1) throw UsageError("{} could mean {}", given, join(candidates, " or "));
  return candidates[0] + argument.substr(given.size());
}

void check_command(std::span<const Command> commands, const std::string& name) {
  std::vector<std::string> names{"help"};
  for (const Command& command : commands) names.push_back(command.name);
  if (std::count(names.begin(), names.end(), name) > 0) return;
  throw UsageError("{} is not a command{}; see 'tokmill --help'", quote(name),
                   suggest(name, names));
}

/// In the reverse order that CLI11 wants. A link with a command's name runs that command.
std::vector<std::string> prepare(std::span<const Command> commands, const OptionGroup& common,
                                 int argc, char** argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  arguments[0].erase(0, arguments[0].rfind('/') + 1);
  const auto takes_prefixes = [&](const std::string& name) {
    return std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
      return command.takes_prefixes && command.name == name;
    });
  };
  if (takes_prefixes(arguments[0]) == commands.end()) arguments.erase(arguments.begin());
  if (const auto command = takes_prefixes(arguments.empty() ? "" : arguments[0]);
      command != commands.end()) {
    for (std::string& argument : arguments) argument = expand_prefix(argument, *command, common);
  }
  // `help COMMAND` stands for `COMMAND --help`.
  if (!arguments.empty() && arguments[0] == "help") {
    const auto is_not_help = [](const std::string& argument) { return argument != "help"; };
    arguments.erase(arguments.begin(),
                    std::find_if(arguments.begin(), arguments.end(), is_not_help));
    arguments.emplace_back("--help");
  }
  if (!arguments.empty() && !arguments[0].starts_with('-')) check_command(commands, arguments[0]);
  std::reverse(arguments.begin(), arguments.end());
  return arguments;
}

/// Names the arguments that no option took, in their order.
std::string describe_unexpected(const std::vector<std::string>& arguments, const Command* command,
                                const OptionGroup& common) {
  std::vector<std::string> names{"--help", "--version"};
  const auto add_names = [&](const OptionGroup& group) {
    for (const Option& option : group.options) names.push_back(option.long_name());
  };
  add_names(common);
  if (command != nullptr) std::for_each(command->groups.begin(), command->groups.end(), add_names);
  std::vector<std::string> listed;
  for (const std::string& argument : arguments) {
    const bool is_option = argument.starts_with("--");
    listed.push_back(argument +
                     (is_option ? suggest(argument.substr(0, argument.find('=')), names) : ""));
  }
  return fmt::format("{} not expected: {}",
                     listed.size() == 1 ? "this argument was" : "these arguments were",
                     join(listed, " "));
}

}  // namespace

const Command* parse_arguments(std::span<const Command> commands, Console& console, int argc,
                               char** argv) {
  const OptionGroup common = console.options();
  CLI::App app("Turns text corpora into memory-mapped token datasets.", "tokmill");
  app.option_defaults()->group(common.title);
  app.get_formatter()->column_width(34);
  app.footer(kExamples)->require_subcommand(0, 1);
  const auto add_common = [&](CLI::App& to) {
    to.set_help_flag("-h,--help", "Show this help")->group(common.title);
    to.set_version_flag("--version", version(), "Show the version");
    add_group(to, common, console);
  };
  add_common(app);
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary)->group("Commands");
    sub.footer("Examples:\n" + command.examples)->set_help_flag();
    for (const OptionGroup& group : command.groups) add_group(sub, group, console);
    add_common(sub);
  }
  const auto chosen = [&]() -> const Command* {
    const auto found = std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
      return app.got_subcommand(command.name);
    });
    return found != commands.end() ? &*found : nullptr;
  };
  try {
    app.parse(prepare(commands, common, argc, argv));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    // A misspelled option is the likely cause of a required one being missed.
    std::vector<std::string> unexpected = app.remaining(true);
    std::erase(unexpected, "--");
    if (chosen() == nullptr && !unexpected.empty() && !unexpected[0].starts_with('-'))
      check_command(commands, unexpected[0]);
    throw UsageError(
        "{}; see 'tokmill {}--help'",
        unexpected.empty() ? error.what() : describe_unexpected(unexpected, chosen(), common),
        chosen() ? chosen()->name + " " : "");
  }
  if (chosen() == nullptr) {
    std::fputs((app.help() + '\n').c_str(), stderr);
    throw UsageError("no command was given");
  }
  return chosen();
}

}  // namespace tokmill::cmd
