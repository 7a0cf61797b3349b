#include "lib/pipeline/encode.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/pipeline/outputs.hpp"

namespace tokmill {
namespace {

constexpr const char* kOffsetsStem = ".offsets";

/// Of every file that `encode` may write under a prefix.
std::vector<std::string> output_suffixes() {
  std::vector<std::string> suffixes{std::string(Manifest::kSuffix), std::string(ErrorLog::kSuffix)};
  for (const std::string stem : {"", kOffsetsStem}) {
    for (const std::string_view suffix : DatasetWriter::kSuffixes)
      suffixes.push_back(stem + std::string(suffix));
  }
  return suffixes;
}

/// All that has a bearing on the output's bytes.
Json describe_options(const EncodeOptions& options, std::span<const Input> inputs,
                      const Framing& framing, const Tokenizer& tokenizer) {
  constexpr const char* kFormats[] = {"auto", "text", "jsonl", "json", "csv", "tsv", "parquet"};
  constexpr const char* kUnits[] = {"line", "paragraph", "file", "separated"};
  constexpr const char* kOnError[] = {"fail", "skip", "replace"};
  constexpr const char* kSpecial[] = {"match", "text", "error"};
  const auto list = [](const std::vector<TokenId>& ids) {
    return Json::Array(ids.begin(), ids.end());
  };
  const InputOptions& input = options.input;
  const Json ends = describe_ends(framing, tokenizer);
  Json settings = Json::Object{{"format", name_of(options.format)},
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
  if (!input.encoding.empty()) settings.set("encoding", input.encoding);
  if (input.delimiter) settings.set("delimiter", std::string(1, *input.delimiter));
  if (!input.has_quotes) settings.set("no_quotes", true);
  if (input.header_line) settings.set("header_line", *input.header_line);
  if (std::any_of(inputs.begin(), inputs.end(),
                  [](const Input& file) { return file.role == Input::Role::kIgnored; }))
    settings.set("ignores_files", true);
  return settings;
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

/// Completes the result's manifest.
void write_dataset(const EncodeOptions& options, std::span<const Input> inputs, TokenizeJob job,
                   bool had_offsets, const RunOptions& run, FileSystem& file_system,
                   EncodeResult& result) {
  Manifest& manifest = result.manifest;
  Publisher publisher(file_system, options.prefix);
  if (had_offsets) {
    for (const char* extension : {".idx", ".bin"})
      publisher.retire(std::string(kOffsetsStem) + extension);
  }
  DatasetWriter ids(publisher, "", options.format, job.framing.type);
  std::optional<DatasetWriter> offsets;
  if (options.offsets) offsets.emplace(publisher, kOffsetsStem, options.format, IdType::kInt32);
  ErrorLog errors(publisher);
  Checkpoints checkpoints({&publisher}, inputs, manifest.tokenizer["fingerprint"], manifest.options,
                          run);
  job.columns = {{&ids, offsets ? &*offsets : nullptr}};
  job.errors = &errors;
  job.checkpoints = &checkpoints;

  checkpoints.guard([&] {
    TokenCounts counts = tokenize(job, options.input, inputs, run);
    counts.sequences = ids.layout().sequences;
    result.resumed_bytes = counts.resumed_bytes;
    manifest.counts = counts.to_json();
    manifest.outputs = ids.finish();
    if (offsets) {
      for (Manifest::Output& output : offsets->finish())
        manifest.outputs.push_back(std::move(output));
    }
    errors.finish();
    publisher.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest.dump());
    publisher.publish();
  });
}

}  // namespace

EncodeResult encode(const EncodeOptions& options, const RunOptions& run, FileSystem& file_system) {
  const std::string& prefix = options.prefix;
  check_prefix(prefix);
  std::vector<Input> inputs = list_inputs(options.input);
  keep_outputs_apart(prefix, output_suffixes(),
                     status_of(prefix + std::string(Manifest::kSuffix)).has_value(), inputs);
  TokenizerSource source(options.tokens.tokenizer, options.tokens.pattern);
  const Tokenizer& tokenizer = source.tokenizer();
  Framing framing = resolve_framing(options.tokens, source);
  framing.offsets = options.offsets;
  framing.type = choose_id_type(options.format, tokenizer.vocabulary_size(), options.type);

  Manifest manifest{source.describe(), describe_options(options, inputs, framing, tokenizer),
                    describe_inputs(inputs)};
  std::optional<Manifest> earlier = earlier_manifest(prefix);
  if (!options.force && are_all_files(inputs) && earlier && earlier->inputs == manifest.inputs &&
      earlier->options == manifest.options &&
      earlier->tokenizer["fingerprint"] == manifest.tokenizer["fingerprint"] &&
      outputs_are_intact(prefix, *earlier)) {
    remove_leftovers(file_system, prefix, output_suffixes());
    return {std::move(*earlier), true};
  }

  EncodeResult result{std::move(manifest)};
  write_dataset(options, inputs,
                {.framing = framing,
                 .tokenizer = &tokenizer,
                 .special_tokens = options.tokens.special_tokens},
                earlier && earlier->options["offsets"] == Json(true), run, file_system, result);
  remove_leftovers(file_system, prefix, output_suffixes());
  return result;
}

}  // namespace tokmill
