#include "cmd/console.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

/// An option that has a dash, as a shell needs to know it.
struct Flag {
  std::vector<std::string> names;
  std::string help;
  int values;
  std::string choices;  // With spaces between them.
  bool takes_path;
};

std::vector<Flag> flags_of(const Command& command, const OptionGroup& common) {
  std::vector<Flag> flags;
  const auto add = [&](const Option& option) {
    if (!option.names.starts_with('-')) return;
    constexpr std::string_view kPaths = " DIR FILE LIST PATH PREFIX PREFIX,... TOKENIZER WORDS ";
    Flag& flag =
        flags.emplace_back(Flag{{},
                                replace_all(option.help, "\n", " "),
                                option.value_name.empty() ? 0 : option.values,
                                join(option.choices, " "),
                                kPaths.find(' ' + option.value_name + ' ') != kPaths.npos});
    for_each_line(replace_all(option.names, ",", "\n"),
                  [&](std::string_view name, size_t /*number*/) { flag.names.emplace_back(name); });
  };
  for (const OptionGroup& group : command.groups) {
    if (!group.title.empty()) std::for_each(group.options.begin(), group.options.end(), add);
  }
  std::for_each(common.options.begin(), common.options.end(), add);
  add({"-h,--help", "", "Show the help"});
  return flags;
}

/// The values of its positional argument, if they can be listed.
std::string argument_choices(const Command& command) {
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (!option.names.starts_with('-')) return join(option.choices, " ");
    }
  }
  return "";
}

std::string bash(std::span<const Command> commands, const OptionGroup& common) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    std::string all;
    std::string values;
    for (const Flag& flag : flags_of(command, common)) {
      all += join(flag.names, " ") + ' ';
      if (flag.values > 0)
        values += fmt::format("        {}) words='{}' ;;\n", join(flag.names, "|"), flag.choices);
    }
    cases += fmt::format(R"(    {})
      case $previous in
{}        *) [[ $word == -* ]] && words='{}' || words='{}' ;;
      esac ;;
)",
                         command.name, values, all, argument_choices(command));
  }
  return fmt::format(R"(_tokmill() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words= at=1
  [[ $word != = ]] || word=
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD-2]}}
  while ((at < COMP_CWORD)) && [[ ${{COMP_WORDS[at]}} != [a-z]* ]]; do ((++at)); done
  case ${{COMP_WORDS[at]}} in
{}  esac
  ((COMP_CWORD > at)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _tokmill tokmill
)",
                     cases, names);
}

std::string zsh(std::span<const Command> commands, const OptionGroup& common) {
  const auto escaped = [](std::string text) {
    for (const char* special : {"\\", "[", "]", ":"})
      text = replace_all(text, special, fmt::format("\\{}", special));
    return replace_all(text, "'", "'\\''");
  };
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.name, escaped(command.summary));
    cases += fmt::format("  {}) _arguments \\\n", command.name);
    for (const Flag& flag : flags_of(command, common)) {
      const std::string action = !flag.choices.empty() ? '(' + flag.choices + ')'
                                 : flag.takes_path     ? "_files"
                                                       : " ";
      for (const std::string& name : flag.names) {
        cases += fmt::format("    '*{}{}[{}]", name, flag.values == 1 && name[1] == '-' ? "=" : "",
                             escaped(flag.help));
        for (int i = 0; i < flag.values; ++i) cases += ":value:" + action;
        cases += "' \\\n";
      }
    }
    const std::string choices = argument_choices(command);
    cases +=
        fmt::format("    '*:argument:{}' ;;\n", choices.empty() ? "_files" : '(' + choices + ')');
  }
  return fmt::format(R"(#compdef tokmill
while ((CURRENT > 2)) && [[ $words[2] != [a-z]* ]]; do
  shift words
  ((CURRENT--))
done
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish(std::span<const Command> commands, const OptionGroup& common) {
  const auto quoted = [](const std::string& text) {
    return '\'' + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
  };
  std::string out = R"(function __tokmill_runs
    set -l found (string match -r -- '^[a-z].*' (commandline -opc)[2..])
    test "$found[1]" = $argv[1]
end
)";
  for (const Command& command : commands) {
    out += fmt::format("complete -c tokmill -n __fish_use_subcommand -f -a {} -d {}\n",
                       command.name, quoted(command.summary));
    const std::string start =
        fmt::format("complete -c tokmill -n '__tokmill_runs {}'", command.name);
    if (const std::string choices = argument_choices(command); !choices.empty())
      out += start + " -f -a " + quoted(choices) + '\n';
    for (const Flag& flag : flags_of(command, common)) {
      out += start;
      for (const std::string& name : flag.names)
        out += name[1] == '-' ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (flag.values > 0) out += flag.takes_path ? " -r" : " -x";
      if (!flag.choices.empty()) out += " -a " + quoted(flag.choices);
      out += " -d " + quoted(flag.help) + '\n';
    }
  }
  return out;
}

}  // namespace

Command completions_command() {
  const auto write = std::make_shared<decltype(&bash)>();
  return {"completions",
          "Print the completion script for a shell",
          "  source <(tokmill completions bash)\n"
          "  tokmill completions fish > ~/.config/fish/completions/tokmill.fish",
          {{"Shell",
            {required(choice("SHELL", "bash, zsh or fish", *write,
                             {{"bash", bash}, {"zsh", zsh}, {"fish", fish}}))}}},
          [write](Console& console) {
            console.print((*write)(all_commands(console), console.options()));
          }};
}

}  // namespace tokmill::cmd
