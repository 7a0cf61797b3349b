#include "cmd/summary.hpp"

#include "cmd/history.hpp"
#include "cmd/numbers.hpp"
#include "lib/encode/tokenize.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill::cmd {
namespace {

void summarize_chat(Console& console, const Json& counts) {
  const auto count = [&](std::string_view key) { return counts[key].count_or(0); };
  console.info(describe_trained(counts));
  if (const uint64_t n = count("dropped_conversations"))
    console.warn(counted(n, "conversation") + " dropped as too long");
  if (const uint64_t n = count("truncated_conversations"))
    console.warn(counted(n, "conversation") + " truncated");
  ChatCounts chat;
  for (const auto& [name, member] : kChatCounts) chat.*member = count(name);
  for (const std::string& warning : chat.warnings()) console.warn(warning);
}

}  // namespace

std::string describe_trained(const Json& counts) {
  const uint64_t trained = counts["trained_tokens"].count_or(0);
  const auto all = double(std::max<uint64_t>(1, counts["tokens"].count_or(0)));
  return fmt::format("{} trained, or {:.1f}%", counted(trained, "token"),
                     100 * double(trained) / all);
}

std::string describe_end_tokens(const Json& ends) {
  const auto describe = [](const Json& end) {
    if (end.is_null()) return std::string("none");
    return fmt::format("{} ({})", end.at("token").string(), end.at("id").count());
  };
  return fmt::format("BOS {}, EOS {}", describe(ends["bos"]), describe(ends["eos"]));
}

Json summarize(Console& console, const Json& counts, const Json& ends, bool did_work,
               uint64_t resumed_bytes) {
  const auto count = [&](std::string_view key) { return counts[key].count_or(0); };
  const double seconds = console.seconds();
  std::string line = counted(count("documents"), "document") + ", ";
  if (count("sequences") != count("documents"))
    line += counted(count("sequences"), "sequence") + ", ";
  line += counted(count("tokens"), "token");
  if (did_work) {
    const auto bytes = double(count("bytes"));
    line += fmt::format(" from {} in {} ({}/s)", byte_size(bytes), duration(seconds),
                        byte_size((bytes - double(resumed_bytes)) / seconds));
  }
  console.info(line);
  if (counts.contains("trained_tokens")) {
    summarize_chat(console, counts);
  } else {
    console.info(describe_end_tokens(ends));
  }
  if (const uint64_t n = count("special_tokens")) {
    console.info(
        fmt::format("{} matched in the text (see --special-tokens)", counted(n, "special token")));
  }
  if (const uint64_t n = count("unknown_tokens")) {
    console.info(counted(n, "unknown token"));
    const std::string many = describe_many_unknown(n, count("tokens"));
    if (!many.empty()) console.warn(many);
  }
  warn_of_losses(console, counts);
  if (count("documents") == 0)
    console.warn(describe_left_out(counts).empty() ? "the input holds no document"
                                                   : "no document is left");

  Json result = counts;
  result.set("bos", ends["bos"]);
  result.set("eos", ends["eos"]);
  result.set("seconds", seconds);
  result.set("serial_seconds", console.serial_seconds());
  result.set("resumed_bytes", resumed_bytes);
  return result;
}

void finish_learning(Console& console, const std::string& output, const CorpusCounts& counts,
                     std::string_view line, Json result) {
  console.flush();  // Or a failure to print would come after "written".
  console.info(fmt::format("{} written: {} from {} in {}", output == "-" ? "<stdout>" : output,
                           line, byte_size(double(counts.bytes)), duration(console.seconds())));
  counts.add_to(result);
  warn_of_losses(console, result);
  result.set("output", output);
  result.set("errors", report_errors(console, output, result));
  console.print_result(std::move(result));
}

void warn_of_losses(Console& console, const Json& counts) {
  const auto count = [&](std::string_view key) { return counts[key].count_or(0); };
  for (const std::string& line : describe_left_out(counts)) console.info(line);
  if (const uint64_t n = count("empty_documents")) {
    console.info(fmt::format("{} left out (see --keep-empty)", counted(n, "empty document")));
  }
  if (const uint64_t n = count("skipped_records"))
    console.warn(counted(n, "bad record") + " skipped");
  if (const uint64_t n = count("repaired_records"))
    console.warn(counted(n, "record") + " repaired");
  if (const uint64_t n = count("ignored_files"))
    console.warn(counted(n, "file") + " left out (see --include)");
}

Json report_errors(Console& console, const std::string& prefix, const Json& counts) {
  const std::string path = prefix + std::string(ErrorLog::kSuffix);
  if (counts["skipped_records"].count_or(0) + counts["repaired_records"].count_or(0) == 0 ||
      !(is_url(path) || status_of(path)))
    return {};
  console.info("the bad records are listed in " + path);
  return path;
}

}  // namespace tokmill::cmd
