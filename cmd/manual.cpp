#include "cmd/console.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

constexpr std::string_view kEnd = R"(.SH EXIT STATUS
0 on success, 1 for bad data or failed I/O, and 2 for bad usage.
.SH ENVIRONMENT
.TP
.BR HF_HOME ", " HF_TOKEN ", " HF_ENDPOINT ", " HF_HUB_OFFLINE
As for Hugging Face's own tools, when a tokenizer is named by its model.
.TP
.B TOKMILL_KERNEL
One of scalar, avx2, avx512 and neon, in place of the usual choice.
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

void run(Console& console) {
  std::string page = ".TH TOKMILL 1 \"\" \"tokmill " TOKMILL_VERSION
                     "\"\n.SH NAME\n"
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
  return {"manual", "Print the man page", "  tokmill manual | man -l -", {}, run};
}

}  // namespace tokmill::cmd
