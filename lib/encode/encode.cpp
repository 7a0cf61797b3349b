#include "lib/pipeline/encode.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/pipeline/outputs.hpp"

namespace tokmill {
namespace {

/// The whole job's, without what it or its other shards have written among them.
std::vector<Input> find_inputs(const EncodeOptions& options, const std::string& own_prefix) {
  std::vector<Input> inputs = list_inputs(options.input);
  const auto keep_apart = [&](const std::string& prefix) {
    const bool has_run = status_of(prefix + std::string(Manifest::kSuffix)).has_value();
    keep_outputs_apart(prefix, dataset_suffixes(prefix), has_run, inputs);
  };
  if (options.share) {
    const std::string job_prefix = absolute_path(options.prefix);
    std::erase_if(inputs, [&](const Input& input) {
      return input.in_folder && is_shard_file(job_prefix, absolute_path(input.path));
    });
    keep_apart(options.prefix);
  }
  keep_apart(own_prefix);
  return inputs;
}

/// All that has a bearing on the output's bytes.
Json describe_options(const EncodeOptions& options, std::span<const Input> inputs,
                      DatasetShape shape, const Framing& framing, const Tokenizer& tokenizer) {
  constexpr const char* kFormats[] = {"auto", "text", "jsonl", "json", "csv", "tsv", "parquet"};
  constexpr const char* kUnits[] = {"line", "paragraph", "file", "separated"};
  constexpr const char* kOnError[] = {"fail", "skip", "replace"};
  constexpr const char* kSpecial[] = {"match", "text", "error"};
  const auto list = [](const std::vector<TokenId>& ids) {
    return Json::Array(ids.begin(), ids.end());
  };
  const InputOptions& input = options.input;
  const Json ends = describe_ends(framing, tokenizer);
  // Objects are compared in order, and the shape fills in the first two.
  Json settings = Json::Object{{"format", {}},
                               {"dtype", {}},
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
  shape.describe(settings);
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

bool is_up_to_date(const std::string& prefix, const Manifest& earlier, const Manifest& wanted) {
  return earlier.inputs == wanted.inputs && earlier.options == wanted.options &&
         earlier.shard == wanted.shard && earlier.steps.empty() &&
         earlier.tokenizer["fingerprint"] == wanted.tokenizer["fingerprint"] &&
         outputs_are_intact(prefix, earlier);
}

/// Completes the result's manifest.
void write_dataset(const InputOptions& reading, std::span<const Input> inputs, TokenizeJob job,
                   DatasetShape shape, const RunOptions& run, FileSystem& file_system,
                   EncodeResult& result) {
  Manifest& manifest = result.manifest;
  Publisher publisher(file_system, result.prefix);
  retire_dataset(publisher);
  DatasetWriter ids(publisher, "", shape);
  std::optional<DatasetWriter> offsets;
  if (job.framing.offsets)
    offsets.emplace(publisher, std::string(StoredDataset::kOffsets),
                    DatasetShape{shape.format, IdType::kInt32});
  ErrorLog errors(publisher);
  Json settings = manifest.options;
  settings.set("shard", manifest.shard);
  Checkpoints checkpoints({&publisher}, inputs, manifest.tokenizer["fingerprint"], settings, run);
  job.columns = {{&ids, offsets ? &*offsets : nullptr}};
  job.errors = &errors;
  job.checkpoints = &checkpoints;

  checkpoints.guard([&] {
    TokenCounts counts = tokenize(job, reading, inputs, run);
    if (ids.index() != nullptr) counts.sequences = ids.index()->layout().sequences;
    result.resumed_bytes = counts.resumed_bytes;
    manifest.counts = counts.to_json();
    ids.finish(manifest.outputs);
    if (offsets) offsets->finish(manifest.outputs);
    errors.finish();
    publisher.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest.dump());
    publisher.publish();
  });
}

}  // namespace

EncodeResult encode(const EncodeOptions& options, const RunOptions& run, FileSystem& file_system) {
  check_prefix(options.prefix);
  const DatasetFormat format = options.format.value_or(DatasetFormat::kMegatron);
  if (options.offsets && !has_index(format))
    throw UsageError("--offsets needs the megatron or fairseq format");
  EncodeResult result{options.share ? options.share->name(options.prefix) : options.prefix};
  std::vector<Input> inputs = find_inputs(options, result.prefix);
  TokenizerSource source(options.tokens.tokenizer, options.tokens.pattern);
  const Tokenizer& tokenizer = source.tokenizer();
  TokenizeJob job{.framing = resolve_framing(options.tokens, source),
                  .tokenizer = &tokenizer,
                  .special_tokens = options.tokens.special_tokens};
  job.framing.offsets = options.offsets;
  job.framing.type = choose_id_type(format, tokenizer.vocabulary_size(), options.type);
  const DatasetShape shape{format, job.framing.type, options.ids_per_file};
  shape.check();

  Manifest& manifest = result.manifest;
  manifest = {source.describe(), describe_options(options, inputs, shape, job.framing, tokenizer),
              describe_inputs(inputs)};
  if (options.share)
    manifest.shard = options.share->describe(inputs, manifest.tokenizer, manifest.options);
  std::optional<Manifest> earlier = earlier_manifest(result.prefix);
  result.up_to_date = !options.force && are_all_files(inputs) && earlier &&
                      is_up_to_date(result.prefix, *earlier, manifest);
  if (result.up_to_date) {
    manifest = std::move(*earlier);
  } else {
    if (options.share) inputs = take_share(options.input, inputs, *options.share);
    write_dataset(options.input, inputs, job, shape, run, file_system, result);
  }
  remove_leftovers(file_system, result.prefix, dataset_suffixes(result.prefix));
  return result;
}

}  // namespace tokmill
