#include "lib/transform/curate/grep.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {
namespace {

/// Tabs part the number, the place and the text.
void spell_hit(const GrepHit& hit, bool in_colour, std::string& out) {
  out += std::to_string(hit.document) + '\t';
  if (!hit.origin.path.empty())
    out += fmt::format("{}:{}\t", one_line(hit.origin.path), hit.origin.line);
  out += one_line(hit.before);
  out += in_colour ? "\x1b[1;31m" + one_line(hit.found) + "\x1b[0m" : one_line(hit.found);
  out += one_line(hit.after) + '\n';
}

uint64_t print_as_lines(const GrepOptions& options, Console& console) {
  const auto spell = [in_colour = console.has_colour()](const GrepHit& hit, std::string& out) {
    spell_hit(hit, in_colour, out);
  };
  return grep(options, {spell, [&](std::string_view lines) { console.print_styled(lines); }},
              console.run_options());
}

/// The list may be too long to hold.
uint64_t print_as_object(const GrepOptions& options, Console& console) {
  constexpr std::string_view kStart = R"({"documents": [)";
  constexpr std::string_view kComma = ", ";
  bool has_begun = false;
  const auto spell = [&](const GrepHit& hit, std::string& out) {
    out.append(kComma).append(std::to_string(hit.document));
  };
  const auto print = [&](std::string_view numbers) {
    console.print(has_begun ? kComma : kStart);
    console.print(numbers.substr(kComma.size()));
    has_begun = true;
  };
  const uint64_t count = grep(options, {spell, print}, console.run_options());
  console.print(fmt::format(R"({}], "count": {}, "seconds": {}}})"
                            "\n",
                            has_begun ? "" : kStart, count, console.seconds()));
  return count;
}

void run(GrepOptions& options, Console& console) {
  const uint64_t count =
      console.wants_json() ? print_as_object(options, console) : print_as_lines(options, console);
  console.flush();
  console.info("found in " + counted(count, "document"));
}

}  // namespace

Command grep_command() {
  const auto options = std::make_shared<GrepOptions>();
  return {"grep",
          "List the documents that hold a text, however it was tokenized",
          "  tokmill grep data/train 'lorem ipsum'\n"
          "  tokmill grep data/train --json -- '-----BEGIN'",
          {{"Searching",
            {dataset_argument(options->prefix),
             required(text("TEXT", "TEXT", "Exactly this; it is no pattern", options->text))}},
           decoding_options(options->decoding, "Default: the manifest's")},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
