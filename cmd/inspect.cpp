#include "lib/transform/inspect.hpp"

#include "cmd/history.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "lib/compat/fairseq/dictionary.hpp"

namespace tokmill::cmd {
namespace {

constexpr std::pair<const char*, unsigned> kPercentiles[] = {
    {"min", 0}, {"p25", 25}, {"p50", 50}, {"p75", 75}, {"p90", 90}, {"p99", 99}, {"max", 100}};

struct InspectOptions {
  std::string prefix;
  std::string dictionary;
  std::string task = "translation";
};

Json to_json(const std::optional<DictionaryFit>& dictionary) {
  if (!dictionary) return {};
  return Json::Object{{"path", dictionary->path},
                      {"symbols", dictionary->symbols},
                      {"unknown_tokens", dictionary->unknown_tokens}};
}

Json to_json(const Inspection& found) {
  const LengthStatistics& lengths = found.lengths;
  Json spread = Json::Object{{"mean", lengths.mean()}};
  for (const auto& [name, percent] : kPercentiles) spread.set(name, lengths.percentile(percent));
  Json::Array bins;
  for (const auto& bin : lengths.histogram()) {
    bins.emplace_back(
        Json::Object{{"min", bin.shortest}, {"max", bin.longest}, {"sequences", bin.sequences}});
  }
  const IndexLayout& layout = found.layout;
  return Json::Object{
      {"prefix", found.prefix},
      {"format", name_of(layout.format)},
      {"dtype", name_of(layout.type)},
      {"documents", layout.documents},
      {"sequences", layout.sequences},
      {"tokens", lengths.ids()},
      {"trained_tokens", found.manifest ? found.manifest->counts["trained_tokens"] : Json()},
      {"lengths", spread},
      {"histogram", bins},
      {"tokenizer", found.manifest ? found.manifest->tokenizer : Json()},
      {"counts", found.manifest ? found.manifest->counts : Json()},
      {"steps", found.manifest ? found.manifest->steps : Json::Array()},
      {"dictionary", to_json(found.dictionary)}};
}

std::string draw_histogram(const LengthStatistics& lengths) {
  constexpr uint64_t kWidth = 40;
  const auto bins = lengths.histogram();
  uint64_t tallest = 1;
  for (const auto& bin : bins) tallest = std::max(tallest, bin.sequences);
  std::string lines;
  for (const auto& bin : bins) {
    const std::string bar((bin.sequences * kWidth + tallest - 1) / tallest, '#');
    lines += fmt::format("{:>10} - {:<10} {:<{}} {}\n", grouped(bin.shortest), grouped(bin.longest),
                         bar, kWidth, grouped(bin.sequences));
  }
  return lines;
}

std::string to_text(const Inspection& found) {
  const auto& [prefix, layout, data_size, lengths, manifest, dictionary] = found;
  std::string out;
  const auto row = [&](std::string_view name, std::string_view value) {
    out += fmt::format("{:<11}{}\n", name, one_line(value));
  };
  row("dataset", prefix);
  row("format", name_of(layout.format));
  row("id type", name_of(layout.type));
  row("documents", grouped(layout.documents));
  row("sequences", grouped(layout.sequences));
  row("tokens", fmt::format("{} ({})", grouped(lengths.ids()), byte_size(double(data_size))));
  if (manifest && manifest->tokenizer["name"].is_string()) {
    row("tokenizer", fmt::format("{}; {}", manifest->tokenizer["name"].string(),
                                 describe_end_tokens(manifest->options)));
  }
  if (manifest && manifest->counts.contains("trained_tokens"))
    row("mask", describe_trained(manifest->counts));
  if (dictionary) {
    row("dictionary",
        fmt::format("{}; {}, {}", dictionary->path, counted(dictionary->symbols, "symbol"),
                    counted(dictionary->unknown_tokens, "unknown token")));
  }
  if (manifest) {
    const std::vector<std::string> history = with_place(
        prefix + std::string(Manifest::kSuffix), [&] { return describe_history(*found.manifest); });
    for (const std::string& line : history) row(&line == history.data() ? "steps" : "", line);
  }
  if (layout.sequences == 0) return out;

  std::string spread = fmt::format("mean {:.1f}", lengths.mean());
  for (const auto& [name, percent] : kPercentiles)
    spread += fmt::format(", {} {}", name, lengths.percentile(percent));
  row("lengths", spread);
  return out + '\n' + draw_histogram(lengths);
}

void run(const InspectOptions& options, Console& console) {
  std::optional<DictionaryFit> dictionary;
  if (!options.dictionary.empty()) {
    const Dictionary loaded = load_dictionary(options.dictionary, find_task(options.task));
    dictionary = {options.dictionary, loaded.entries.size()};
  }
  const Inspection found = inspect(options.prefix, dictionary, console.run_options());
  if (console.wants_json()) {
    console.print_json(to_json(found));
  } else {
    console.print(to_text(found));
  }
}

}  // namespace

Command inspect_command() {
  const auto options = std::make_shared<InspectOptions>();
  return {"inspect",
          "Show a dataset's format, counts, history and sequence lengths",
          "  tokmill inspect data/train\n"
          "  tokmill inspect data-bin/train.de-en.de --json",
          {{"Dataset",
            {dataset_argument(options->prefix),
             text("--dict", "FILE", "A fairseq dictionary, to count unknown tokens",
                  options->dictionary),
             task_option(options->task)}}},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
