#include "lib/transform/locate.hpp"

#include "cmd/console.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "lib/transform/new_dataset.hpp"

namespace tokmill::cmd {
namespace {

struct LocateOptions {
  static constexpr uint64_t kNotGiven = UINT64_MAX;

  std::string prefix;
  uint64_t token = kNotGiven;
  uint64_t document = kNotGiven;
};

std::string describe_origin(const Json& found) {
  std::string line = "of unknown origin";
  if (!found["path"].is_null())
    line = fmt::format("{}:{}", found["path"].string(), found["line"].count());
  if (const std::string fields = found["fields"].dump(); fields != "{}") line += ' ' + fields;
  return one_line(line);
}

std::string describe_token(const Json& found) {
  const std::string lead = fmt::format("token {} (id {}) is in document {}", found["token"].count(),
                                       found["id"].dump(), found["document"].count());
  if (found["padding"].boolean()) return lead + ", and is padding\n";
  const std::string token =
      found["offset"].is_null() ? "a token" : "token " + found["offset"].dump();
  return fmt::format("{}\n  {} of {}{}\n", lead, token, found["path"].is_null() ? "a text " : "",
                     describe_origin(found));
}

std::string describe_parts(const Json& found) {
  std::string lines = fmt::format("document {}\n", found["document"].count());
  for (const Json& part : found["parts"].array()) {
    const uint64_t offset = part["offset"].count_or(0);
    lines += fmt::format("  {} from token {}: {}{}\n", counted(part["tokens"].count(), "token"),
                         part["token"].count(), describe_origin(part),
                         offset > 0 ? fmt::format(", from its token {}", offset) : "");
  }
  return lines;
}

void run(const LocateOptions& options, Console& console) {
  const bool by_token = options.token != LocateOptions::kNotGiven;
  if (by_token == (options.document != LocateOptions::kNotGiven))
    throw UsageError("pass either --token N or --document N");
  const StoredDataset dataset = open_source(options.prefix, true);
  const Json found =
      by_token ? locate_token(dataset, options.token) : locate_document(dataset, options.document);
  if (!dataset.has(kOriginsLayer))
    console.warn(dataset.prefix + " has no origins; encode with --origins or --keep to get them");
  console.print(console.wants_json() ? found.dump() + '\n'
                : by_token           ? describe_token(found)
                                     : describe_parts(found));
}

}  // namespace

Command locate_command() {
  const auto options = std::make_shared<LocateOptions>();
  return {"locate",
          "Trace a token or a document to the record that it came from",
          "  tokmill locate data/train --token 12345678\n"
          "  tokmill locate data/train --document 42 --json",
          {{"Locating",
            {dataset_argument(options->prefix),
             token_count("--token", "Counted from 0, through the whole dataset", options->token,
                         INT64_MAX, 1000, 0),
             number("--document", "Counted from 0; in a packed dataset, a row", options->document,
                    0, INT64_MAX)}}},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
