#include "cmd/history.hpp"

#include "cmd/numbers.hpp"

namespace tokmill::cmd {
namespace {

std::string describe_sources(const Json& step) {
  constexpr size_t kMostShown = 3;
  std::vector<std::string> names;
  for (const Json& source : step.at("sources").array()) {
    if (names.size() <= kMostShown)
      names.push_back(names.size() < kMostShown && source.is_string() ? source.string() : "...");
  }
  return join(names, ", ");
}

}  // namespace

std::string describe_removed(const Json& step) {
  std::string line =
      fmt::format("{} removed, with {}", counted(step.at("removed_documents").count(), "document"),
                  counted(step.at("removed_tokens").count(), "token"));
  if (!step["threshold"].is_null())
    line += fmt::format("; {} of them only similar", grouped(step["removed_as_near"].count_or(0)));
  return line;
}

std::vector<std::string> describe_left_out(const Json& counts) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view key, std::string_view noun, std::string_view flag) {
    if (const uint64_t n = counts[key].count_or(0))
      lines.push_back(fmt::format("{} left out by {}", counted(n, noun), flag));
  };
  add("filtered_records", "record", "--where");
  add("short_documents", "document", "--min-tokens");
  add("long_documents", "document", "--max-tokens");
  return lines;
}

std::vector<std::string> describe_shares(const Json& step) {
  uint64_t all = 0;
  for (const Json& share : step.at("shares").array()) all += share.at("tokens").count();
  std::vector<std::string> lines;
  for (const Json& share : step.at("shares").array()) {
    const uint64_t tokens = share.at("tokens").count();
    lines.push_back(fmt::format("{:>7} {}: {}, {}, {:.2f} epochs", percent(tokens, all),
                                share.at("source").string(),
                                counted(share.at("documents").count(), "document"),
                                counted(tokens, "token"), share.at("epochs").real()));
  }
  return lines;
}

std::vector<std::string> describe_history(const Manifest& manifest) {
  std::vector<std::string> lines;
  for (const std::string& line : describe_left_out(manifest.counts))
    lines.push_back("encode: " + line);
  for (const Json& step : manifest.steps) {
    lines.push_back(fmt::format("{} {}", step.at("command").string(), describe_sources(step)));
    if (step.contains("removed_documents")) lines.back() += ": " + describe_removed(step);
    if (!step.contains("shares")) continue;
    for (const std::string& line : describe_shares(step)) lines.push_back("  " + line);
  }
  return lines;
}

}  // namespace tokmill::cmd
