#include "cmd/dataset_commands.hpp"

#include "cmd/numbers.hpp"

namespace tokmill::cmd {

Option prefix_option(std::string& prefix) {
  return required(
      text("-o,--output", "PREFIX", "Write PREFIX.bin, PREFIX.idx and a manifest", prefix));
}

Option format_option(const std::string& help, std::optional<DatasetFormat>& format) {
  return choice("--format", help, format,
                {{"megatron", DatasetFormat::kMegatron},
                 {"fairseq", DatasetFormat::kFairseq},
                 {"flat", DatasetFormat::kFlat},
                 {"npy", DatasetFormat::kNpy},
                 {"llmc", DatasetFormat::kLlmc}});
}

Option dtype_option(std::optional<IdType>& type) {
  return choice("--dtype", "The id type; auto is the format's own rule", type,
                {{"auto", std::nullopt},
                 {"uint16", IdType::kUint16},
                 {"int32", IdType::kInt32},
                 {"uint32", IdType::kUint32}});
}

Option file_size_option(uint64_t& ids_per_file) {
  Option option =
      number("--max-tokens-per-file", "For flat, npy and llmc: write PREFIX_000000 and so on",
             ids_per_file, 1, uint64_t{1} << 56);
  // Tokens are counted in powers of ten.
  option.set = [set = option.set](const std::string& text) {
    const size_t unit = text.size() < 2 ? text.npos : std::string_view("KMBG").find(text.back());
    set(unit == text.npos ? text
                          : text.substr(0, text.size() - 1) +
                                std::string(3 * std::min<size_t>(unit + 1, 3), '0'));
  };
  return option;
}

Option seed_option(uint64_t& seed) {
  return number("--seed", "The same seed gives the same result (default: 0)", seed, 0, UINT64_MAX);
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

}  // namespace tokmill::cmd
