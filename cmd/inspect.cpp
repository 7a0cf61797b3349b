#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "lib/compat/fairseq_dictionary.hpp"
#include "lib/dataset/statistics.hpp"

namespace tokmill::cmd {
namespace {

constexpr std::pair<const char*, unsigned> kPercentiles[] = {
    {"min", 0}, {"p25", 25}, {"p50", 50}, {"p75", 75}, {"p90", 90}, {"p99", 99}, {"max", 100}};

struct InspectOptions {
  std::string prefix;
  std::string dictionary;
  std::string task = "translation";
};

/// Reads all the ids, to see how well the dictionary fits them.
Json check_dictionary(const InspectOptions& options, DatasetReader& dataset) {
  const size_t symbols =
      load_dictionary(options.dictionary, find_task(options.task)).entries.size();
  uint64_t unknown = 0;
  std::vector<int64_t> ids;
  dataset.for_each_sequence(0, dataset.layout().sequences, [&](auto sequence) {
    dataset.read_ids(sequence, ids);
    for (const int64_t id : ids) {
      if (id < 0 || size_t(id) >= symbols)
        throw Error("{} has {} symbols, but the dataset has the id {}; is it the right dictionary?",
                    options.dictionary, symbols, id);
      unknown += id == Dictionary::kUnknown;
    }
  });
  return Json::Object{
      {"path", options.dictionary}, {"symbols", symbols}, {"unknown_tokens", unknown}};
}

Json to_json(const DatasetReader& dataset, const LengthStatistics& lengths,
             const std::optional<Manifest>& manifest) {
  Json spread = Json::Object{{"mean", lengths.mean()}};
  for (const auto& [name, percent] : kPercentiles) spread.set(name, lengths.percentile(percent));
  Json::Array bins;
  for (const auto& bin : lengths.histogram()) {
    bins.emplace_back(
        Json::Object{{"min", bin.shortest}, {"max", bin.longest}, {"sequences", bin.sequences}});
  }
  const IndexLayout& layout = dataset.layout();
  return Json::Object{{"prefix", dataset.prefix()},
                      {"format", name_of(layout.format)},
                      {"dtype", name_of(layout.type)},
                      {"documents", layout.documents},
                      {"sequences", layout.sequences},
                      {"tokens", lengths.ids()},
                      {"lengths", spread},
                      {"histogram", bins},
                      {"tokenizer", manifest ? manifest->tokenizer : Json()}};
}

std::string to_text(const DatasetReader& dataset, const LengthStatistics& lengths,
                    const std::optional<Manifest>& manifest, const Json& dictionary) {
  const IndexLayout& layout = dataset.layout();
  std::string out;
  const auto row = [&](std::string_view name, std::string_view value) {
    out += fmt::format("{:<11}{}\n", name, value);
  };
  row("dataset", dataset.prefix());
  row("format", name_of(layout.format));
  row("id type", name_of(layout.type));
  row("documents", grouped(layout.documents));
  row("sequences", grouped(layout.sequences));
  row("tokens",
      fmt::format("{} ({})", grouped(lengths.ids()), byte_size(double(dataset.data_size()))));
  if (manifest && manifest->tokenizer["name"].is_string()) {
    row("tokenizer", fmt::format("{}; {}", manifest->tokenizer["name"].string(),
                                 describe_end_tokens(manifest->options)));
  }
  if (!dictionary.is_null()) {
    row("dictionary", fmt::format("{}; {}, {}", dictionary["path"].string(),
                                  counted(dictionary["symbols"].count(), "symbol"),
                                  counted(dictionary["unknown_tokens"].count(), "unknown token")));
  }
  if (layout.sequences == 0) return out;

  std::string spread = fmt::format("mean {:.1f}", lengths.mean());
  for (const auto& [name, percent] : kPercentiles)
    spread += fmt::format(", {} {}", name, lengths.percentile(percent));
  row("lengths", spread);
  out += '\n';
  const auto bins = lengths.histogram();
  uint64_t tallest = 1;
  for (const auto& bin : bins) tallest = std::max(tallest, bin.sequences);
  for (const auto& bin : bins) {
    constexpr uint64_t kWidth = 40;
    out += fmt::format("{:>10} - {:<10} {:<{}} {}\n", grouped(bin.shortest), grouped(bin.longest),
                       std::string((bin.sequences * kWidth + tallest - 1) / tallest, '#'), kWidth,
                       grouped(bin.sequences));
  }
  return out;
}

void run(const InspectOptions& options, Console& console) {
  DatasetReader dataset(options.prefix);
  const LengthStatistics lengths(dataset);
  std::optional<Manifest> manifest;
  try {
    manifest = read_manifest(dataset.prefix());
  } catch (const Error& error) {
    console.warn(error.what());
  }
  if (const uint64_t used = lengths.ids() * size_of(dataset.layout().type);
      used != dataset.data_size()) {
    console.warn(fmt::format("the index accounts for {} of the {} bytes of {}.bin", used,
                             dataset.data_size(), dataset.prefix()));
  }
  const Json dictionary = options.dictionary.empty() ? Json() : check_dictionary(options, dataset);
  if (!console.wants_json()) return console.print(to_text(dataset, lengths, manifest, dictionary));
  Json result = to_json(dataset, lengths, manifest);
  result.set("dictionary", dictionary);
  console.print_json(result);
}

}  // namespace

Command inspect_command() {
  const auto options = std::make_shared<InspectOptions>();
  return {"inspect",
          "Show a dataset's format, counts and sequence lengths",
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
