#include "cmd/arguments.hpp"

#include <CLI/CLI.hpp>

#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

constexpr const char* kVersion = "tokmill " TOKMILL_VERSION;
constexpr const char* kExamples = R"(Examples:
  tokmill encode corpus/ -t Qwen/Qwen3-8B -o data/train --append-eos
  tokmill inspect data/train
  tokmill decode data/train --range 0:3

Run 'tokmill COMMAND --help' for a command's options.)";

CLI::Option* add_option(CLI::App& app, const Option& option) {
  const auto set = [&option](const std::string& value) {
    try {
      option.set(value);
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", option.names.substr(option.names.rfind(',') + 1), error.what());
    }
  };
  if (option.value_name.empty())
    return app.add_flag_callback(
        option.names, [set] { set(""); }, option.help);
  const auto set_each = [set](const CLI::results_t& values) {
    std::for_each(values.begin(), values.end(), set);
    return true;
  };
  const bool positional = !option.names.starts_with('-');
  CLI::Option* added = app.add_option(option.names, set_each, option.help);
  added->type_name(positional ? "" : option.value_name)->required(option.required);
  if (option.takes_many) added->expected(-1)->allow_extra_args();
  if (option.values > 1) added->type_size(option.values)->allow_extra_args(false);
  using Policy = CLI::MultiOptionPolicy;
  return added->multi_option_policy(option.repeats ? Policy::TakeAll : Policy::TakeLast);
}

void add_group(CLI::App& app, const OptionGroup& group) {
  for (const Option& option : group.options) add_option(app, option)->group(group.title);
}

/// The long option that `argument` starts, if there is just one and none has that very name.
std::string expand_prefix(const std::string& argument, const Command& command,
                          const OptionGroup& common) {
  const std::string given = argument.substr(0, argument.find('='));
  if (!given.starts_with("--") || given.size() == 2) return argument;
  std::vector<std::string> candidates;
  const auto search = [&](const OptionGroup& group) {
    for (const Option& option : group.options) {
      const std::string name = option.names.substr(option.names.rfind(',') + 1);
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
  std::reverse(arguments.begin(), arguments.end());
  return arguments;
}

}  // namespace

const Command* parse_arguments(std::span<const Command> commands, const OptionGroup& common,
                               int argc, char** argv) {
  CLI::App app("Turns text corpora into memory-mapped token datasets.", "tokmill");
  app.option_defaults()->group(common.title);
  app.get_formatter()->column_width(34);
  app.footer(kExamples)->require_subcommand(0, 1);
  const auto add_common = [&](CLI::App& to) {
    to.set_help_flag("-h,--help", "Show this help")->group(common.title);
    to.set_version_flag("--version", kVersion, "Show the version");
    add_group(to, common);
  };
  add_common(app);
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary)->group("Commands");
    sub.footer("Examples:\n" + command.examples)->set_help_flag();
    for (const OptionGroup& group : command.groups) add_group(sub, group);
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
    if (chosen() == nullptr && argv[1][0] != '-')
      throw UsageError("{} is not a command; see 'tokmill --help'", quote(argv[1]));
    throw UsageError("{}; see 'tokmill {}--help'", error.what(),
                     chosen() ? chosen()->name + " " : "");
  }
  if (chosen() == nullptr) throw UsageError("no command was given\n\n{}", app.help());
  return chosen();
}

}  // namespace tokmill::cmd
