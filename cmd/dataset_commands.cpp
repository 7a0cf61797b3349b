#include "cmd/dataset_commands.hpp"

#include "cmd/history.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "lib/compat/fairseq/dictionary.hpp"

namespace tokmill::cmd {

Option prefix_option(std::string& prefix) {
  return required(text("-o,--output", "PREFIX",
                       "Write PREFIX.bin and .idx, or a format's folder, and a manifest", prefix));
}

Option format_option(const std::string& help, std::optional<DatasetFormat>& format) {
  return choice("--format", help, format, kDatasetFormats);
}

Option dtype_option(std::optional<IdType>& type) {
  Choices<std::optional<IdType>> choices = offered_in<std::optional<IdType>>(kIdTypes);
  choices.emplace(choices.begin(), "auto", std::nullopt);
  return choice("--dtype", "The id type; auto is the format's own rule", type, choices);
}

Option file_size_option(uint64_t& ids_per_file) {
  return token_count("--max-tokens-per-file",
                     "Write several files, in any format but megatron and fairseq", ids_per_file,
                     uint64_t{1} << 56, 1000);
}

void accept_folder(std::optional<DatasetFormat> format, std::string& prefix) {
  while (format && is_foreign(*format) && prefix.size() > 1 && prefix.ends_with('/'))
    prefix.pop_back();
}

Option seed_option(uint64_t& seed) {
  return number("--seed", "The same seed gives the same result (default: 0)", seed, 0, UINT64_MAX);
}

Option shard_option(std::optional<Shard>& shard) {
  return {"--shard", "I/N", "Do part I, from 0, of N; auto or auto/N asks the scheduler",
          [&shard](const std::string& text) { shard = Shard::parse(text); }};
}

OptionGroup decoding_options(Decoding& decoding, std::string help) {
  OptionGroup group = tokenizer_options(decoding.tokenizer, std::move(help));
  group.options.push_back({"--dict", "FILE", "A data-bin's dictionary, of the pieces or ids of -t",
                           [&decoding](const std::string& path) {
                             decoding.dictionary = load_dictionary(path, find_task("translation"));
                             decoding.dictionary_path = path;
                           }});
  return group;
}

Json::Array list_files(Console& console, const std::string& prefix, const Manifest& manifest) {
  Json::Array files;
  for (const Manifest::Output& output : manifest.outputs) {
    files.emplace_back(prefix + output.suffix);
    console.detail(fmt::format("{}: {}, CRC-32 {:08x}", files.back().string(),
                               byte_size(double(output.size)), output.crc32));
  }
  files.emplace_back(prefix + std::string(Manifest::kSuffix));
  return files;
}

Json describe_written(Console& console, const std::string& prefix, const Manifest& manifest) {
  const Json& counts = manifest.counts;
  const Json& settings = manifest.options;
  std::string line = fmt::format("{} written ({}, {}): ", prefix, settings["format"].string(),
                                 settings["dtype"].string());
  if (!counts["documents"].is_null())
    line += counted(counts["documents"].count(), "document") + ", ";
  if (counts["sequences"] != counts["documents"])
    line += counted(counts["sequences"].count_or(0), "sequence") + ", ";
  console.info(line + counted(counts["tokens"].count(), "token"));
  return Json::Object{{"prefix", prefix},
                      {"format", settings["format"]},
                      {"dtype", settings["dtype"]},
                      {"documents", counts["documents"]},
                      {"sequences", counts["sequences"]},
                      {"tokens", counts["tokens"]},
                      {"outputs", list_files(console, prefix, manifest)}};
}

Json describe_chosen(Console& console, const std::string& prefix, const Manifest& manifest) {
  Json result = describe_written(console, prefix, manifest);
  const Json& step = manifest.steps.back();
  console.info(describe_removed(step));
  for (const auto& [name, count] : step.object()) {
    if (name.starts_with("removed_")) result.set(name, count);
  }
  if (manifest.lists_removed()) {
    const std::string list = prefix + std::string(Manifest::kRemovedSuffix);
    if (step["removed_documents"].count() > 0) console.info("they are listed in " + list);
    result.set("removed", list);
  }
  if (manifest.counts["documents"].count() == 0) console.warn("no document is left");
  return result;
}

}  // namespace tokmill::cmd
