#include "cmd/summary.hpp"

#include "cmd/numbers.hpp"

namespace tokmill::cmd {

std::string describe_end_tokens(const Json& ends) {
  const auto describe = [](const Json& end) {
    if (end.is_null()) return std::string("none");
    return fmt::format("{} ({})", end.at("token").string(), end.at("id").count());
  };
  return fmt::format("BOS {}, EOS {}", describe(ends["bos"]), describe(ends["eos"]));
}

Json summarize(Console& console, const Json& counts, const Json& ends, bool did_work) {
  const auto count = [&](std::string_view key) { return counts[key].count_or(0); };
  const double seconds = console.seconds();
  std::string line = counted(count("documents"), "document") + ", ";
  if (count("sequences") != count("documents"))
    line += counted(count("sequences"), "sequence") + ", ";
  line += counted(count("tokens"), "token");
  if (did_work) {
    const auto bytes = double(count("bytes"));
    line += fmt::format(" from {} in {} ({}/s)", byte_size(bytes), duration(seconds),
                        byte_size(bytes / seconds));
  }
  console.info(line);
  console.info(describe_end_tokens(ends));
  if (const uint64_t n = count("special_tokens")) {
    console.info(
        fmt::format("{} matched in the text (see --special-tokens)", counted(n, "special token")));
  }
  if (const uint64_t n = count("empty_documents")) {
    console.info(fmt::format("{} left out (see --keep-empty)", counted(n, "empty document")));
  }
  if (const uint64_t n = count("skipped_records"))
    console.warn(counted(n, "bad record") + " skipped");
  if (const uint64_t n = count("repaired_records"))
    console.warn(counted(n, "record") + " repaired");
  if (count("documents") == 0) console.warn("the input holds no document");

  Json result = counts;
  result.set("bos", ends["bos"]);
  result.set("eos", ends["eos"]);
  result.set("seconds", seconds);
  return result;
}

}  // namespace tokmill::cmd
