#include "cmd/console.hpp"
#include "cmd/version.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

constexpr std::string_view kEnd = R"(.SH EXIT STATUS
0 on success, 1 for bad data or failed I/O, and 2 for bad usage.
.SH ENVIRONMENT
.TP
.BR HF_HOME ", " HF_TOKEN ", " HF_ENDPOINT ", " HF_HUB_OFFLINE
As for Hugging Face's own tools, for models and for hf:// inputs.
.TP
.B AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_PROFILE, AWS_REGION, AWS_ENDPOINT_URL
As for AWS's own tools, for s3://.
.TP
.B TOKMILL_HTTP_TIMEOUT, TOKMILL_HTTP_RETRIES
The seconds of silence after which a download is tried again, and how often, in place of 10 and 9.
.TP
.B TOKMILL_CACHE_DIR
Where compiled tokenizers are kept, in place of $XDG_CACHE_HOME/tokmill or ~/.cache/tokmill.
.TP
.B TOKMILL_CACHE_SIZE
The most that they take together, in place of 1G. With 0, none are kept.
.TP
.B TOKMILL_KERNEL
One of regex, scalar, avx2, avx512 and neon, in place of the usual choice.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The pages in share/doc/tokmill/docs of the installation.
)";

/// One line of roff that shows the text as it is.
std::string line_of(std::string_view text) {
  std::string line = replace_all(replace_all(text, "\\", "\\e"), "\n", " ");
  return "\\&" + replace_all(replace_all(line, "-", "\\-"), "'", "\\(aq") + '\n';
}

std::string describe(const OptionGroup& group) {
  std::string out;
  for (const Option& option : group.options) {
    const bool has_value = option.names.starts_with('-') && !option.value_name.empty();
    out +=
        ".TP\n.B " +
        line_of(replace_all(option.names, ",", ", ") + (has_value ? ' ' + option.value_name : "")) +
        line_of(option.help);
  }
  return out;
}

Json list_options(Console& console) {
  Json commands = Json::Object{};
  for (const Command& command : all_commands(console)) {
    Json::Array options;
    for (const OptionGroup& group : command.groups) {
      if (group.title.empty()) continue;
      for (const Option& option : group.options) {
        options.emplace_back(
            Json::Object{{"name", option.long_name()},
                         {"value", option.value_name},
                         {"values", option.values},
                         {"choices", Json::Array(option.choices.begin(), option.choices.end())},
                         {"required", option.required},
                         {"repeats", option.repeats},
                         {"help", option.help}});
      }
    }
    commands.set(command.name, options);
  }
  return commands;
}

void print_page(Console& console) {
  std::string page = fmt::format(".TH TOKMILL 1 \"\" \"{}\"\n", version()) +
                     ".SH NAME\n"
                     "tokmill \\- turn text corpora into memory-mapped token datasets\n"
                     ".SH SYNOPSIS\n.B tokmill\n.I COMMAND\n.RI [ OPTION ]...\n"
                     ".SH OPTIONS OF EVERY COMMAND\n" +
                     describe(console.options()) + ".SH COMMANDS\n";
  for (const Command& command : all_commands(console)) {
    page +=
        ".SS " + line_of("tokmill " + command.name) + line_of(command.summary + '.') + ".PP\n.nf\n";
    for_each_line(command.examples,
                  [&](std::string_view example, size_t /*number*/) { page += line_of(example); });
    page += ".fi\n";
    for (const OptionGroup& group : command.groups)
      page += group.title.empty() ? "" : describe(group);
  }
  console.print(page.append(kEnd));
}

}  // namespace

Command manual_command() {
  const auto lists_options = std::make_shared<bool>();
  return {"manual",
          "Print the man page",
          "  tokmill manual | man -l -",
          {{"Printing",
            {flag("--options", "Print each command's options instead, as JSON", *lists_options)}}},
          [lists_options](Console& console) {
            *lists_options ? console.print_json(list_options(console)) : print_page(console);
          }};
}

}  // namespace tokmill::cmd
