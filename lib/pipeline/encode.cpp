#include "lib/pipeline/encode.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/dataset/reader.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOffsetsStem = ".offsets";

/// Leaves out of the inputs what this prefix has put in a folder of them, and refuses to write over
/// a file that was named as an input.
void keep_outputs_apart(const std::string& prefix, std::vector<Input>& inputs) {
  std::vector<std::string> paths{prefix + std::string(Publisher::kLock)};
  for (const std::string suffix : {".bin", ".idx", ".documents", ".offsets.bin", ".offsets.idx",
                                   ".offsets.documents", Manifest::kSuffix.data()}) {
    paths.push_back(prefix + suffix);
    paths.push_back(paths.back() + std::string(Publisher::kTemporary));
  }
  const bool has_manifest = status_of(prefix + std::string(Manifest::kSuffix)).has_value();
  for (const std::string& path : paths) {
    const auto output = status_of(path);
    const bool is_ours =
        has_manifest || path.ends_with(Publisher::kTemporary) || path.ends_with(Publisher::kLock);
    if (!output || !is_ours) continue;
    std::erase_if(inputs, [&](const Input& input) {
      return input.in_folder && output->same_file(input.status);
    });
  }
  refuse_to_overwrite(inputs, paths);
}

/// A corpus may have millions of files, so one entry stands for all past the first thousand.
Json describe_inputs(std::span<const Input> inputs) {
  constexpr size_t kMostListed = 1000;
  Json::Array files;
  uint64_t others = 0;
  for (const Input& input : inputs) {
    Json file = Json::Object{{"path", input.name()}};
    if (input.status.is_regular) {
      file.set("path", utf8::repair(fs::absolute(input.path).lexically_normal().native()));
      file.set("size", input.status.size);
      file.set("modified_ns", input.status.modified_ns);
      file.set("changed_ns", input.status.changed_ns);
    }
    if (files.size() < kMostListed) {
      files.push_back(std::move(file));
    } else {
      others = hash_bytes(file.dump(), others);
    }
  }
  if (inputs.size() > kMostListed) {
    files.emplace_back(Json::Object{{"more_files", inputs.size() - kMostListed},
                                    {"fingerprint", fmt::format("xxh3:{:016x}", others)}});
  }
  return files;
}

/// All that has a bearing on the output's bytes.
Json describe_options(const EncodeOptions& options, const Framing& framing,
                      const Tokenizer& tokenizer) {
  constexpr const char* kFormats[] = {"auto", "text", "jsonl"};
  constexpr const char* kUnits[] = {"line", "paragraph", "file", "separated"};
  constexpr const char* kOnError[] = {"fail", "skip", "replace"};
  constexpr const char* kSpecial[] = {"match", "text", "error"};
  const auto list = [](const std::vector<TokenId>& ids) {
    return Json::Array(ids.begin(), ids.end());
  };
  const InputOptions& input = options.input;
  const Json ends = describe_ends(framing, tokenizer);
  return Json::Object{{"format", name_of(options.format)},
                      {"dtype", name_of(framing.type)},
                      {"input_format", kFormats[size_t(input.format)]},
                      {"key", input.keys[0]},
                      {"doc", kUnits[size_t(input.unit)]},
                      {"doc_separator", input.separator},
                      {"keep_empty", input.keep_empty},
                      {"on_error", kOnError[size_t(input.on_error)]},
                      {"max_record", input.max_record},
                      {"special_tokens", kSpecial[size_t(options.tokens.special_tokens)]},
                      {"sequence_prefix", list(framing.prefix)},
                      {"sequence_suffix", list(framing.suffix)},
                      {"bos", ends["bos"]},
                      {"eos", ends["eos"]},
                      {"max_length", framing.max_length},
                      {"stride", framing.stride},
                      {"offsets", framing.offsets}};
}

/// A file that was touched after the manifest was written has to show that it is unchanged.
bool outputs_are_intact(const std::string& prefix, const Manifest& manifest) {
  const auto written = status_of(prefix + std::string(Manifest::kSuffix));
  return written && !manifest.outputs.empty() &&
         std::all_of(manifest.outputs.begin(), manifest.outputs.end(),
                     [&](const Manifest::Output& output) {
                       const std::string path = prefix + output.suffix;
                       const auto status = status_of(path);
                       if (!status || status->size != output.size) return false;
                       return status->changed_ns <= written->changed_ns ||
                              Checksum::of(File(path)).crc32 == output.crc32;
                     });
}

std::optional<Manifest> earlier_manifest(const std::string& prefix) {
  try {
    return read_manifest(prefix);
  } catch (const Error&) {
    return std::nullopt;  // It is about to be replaced.
  }
}

}  // namespace

EncodeResult encode(const EncodeOptions& options, const RunOptions& run, FileSystem& file_system) {
  const std::string& prefix = options.prefix;
  if (const fs::path name = fs::path(prefix).filename();
      name.empty() || name == "." || name == ".." || prefix == "-") {
    throw UsageError("-o takes a prefix for file names, such as {}",
                     (fs::path(prefix == "-" ? "data" : prefix) / "train").native());
  }
  std::vector<Input> inputs = list_inputs(options.input);
  keep_outputs_apart(prefix, inputs);
  TokenizerSource source(options.tokens.tokenizer, options.tokens.pattern);
  const Tokenizer& tokenizer = source.tokenizer();
  Framing framing = resolve_framing(options.tokens, source);
  framing.offsets = options.offsets;
  framing.type = choose_id_type(options.format, tokenizer.vocabulary_size(), options.type);

  Manifest manifest{source.describe(), describe_options(options, framing, tokenizer),
                    describe_inputs(inputs)};
  std::optional<Manifest> earlier = earlier_manifest(prefix);
  if (!options.force && are_all_files(inputs) && earlier && earlier->inputs == manifest.inputs &&
      earlier->options == manifest.options &&
      earlier->tokenizer["fingerprint"] == manifest.tokenizer["fingerprint"] &&
      outputs_are_intact(prefix, *earlier)) {
    return {std::move(*earlier), true};
  }

  Publisher publisher(file_system, prefix);
  if (earlier && earlier->options["offsets"] == Json(true)) {
    for (const char* extension : {".idx", ".bin"})
      publisher.retire(std::string(kOffsetsStem) + extension);
  }
  DatasetWriter ids(publisher, "", options.format, framing.type);
  std::optional<DatasetWriter> offsets;
  if (options.offsets) offsets.emplace(publisher, kOffsetsStem, options.format, IdType::kInt32);

  const TokenizeJob job{
      framing, {{&ids, offsets ? &*offsets : nullptr}}, &tokenizer, options.tokens.special_tokens};
  TokenCounts counts = tokenize(job, options.input, inputs, run);
  counts.sequences = ids.layout().sequences;
  manifest.counts = counts.to_json();
  manifest.outputs = ids.finish();
  if (offsets) {
    for (Manifest::Output& output : offsets->finish())
      manifest.outputs.push_back(std::move(output));
  }
  publisher.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest.dump());
  publisher.publish();
  return {std::move(manifest), false};
}

}  // namespace tokmill
