#include "lib/transform/merge.hpp"

#include <atomic>

#include "formats/base/error.hpp"
#include "formats/dataset/input_table.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/encode/shared_commits.hpp"
#include "lib/io/parallel.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/sinks/export.hpp"
#include "lib/transform/appending.hpp"
#include "lib/transform/merge_staging.hpp"
#include "lib/transform/same_ids.hpp"
#include "lib/transform/shard_sets.hpp"

namespace tokmill {
namespace {

using Sources = std::span<const StoredDataset>;

DatasetShape choose_shape(const MergeOptions& options, Sources sources) {
  const StoredDataset& first = sources[0];
  DatasetShape shape{options.format.value_or(first.layout.format), first.layout.type,
                     options.ids_per_file};
  for (const StoredDataset& source : sources) {
    const auto refuse = [&](auto a, auto b, std::string_view flag) {
      throw Error("{} is {}, but {} is {}; if they belong together, choose with {}", first.prefix,
                  name_of(a), source.prefix, name_of(b), flag);
    };
    if (!options.format && source.layout.format != shape.format)
      refuse(shape.format, source.layout.format, "--format");
    if (!options.format && !options.type && source.layout.type != shape.type)
      refuse(shape.type, source.layout.type, "--dtype");
    if (has_sequences(shape.format)) check_has_index(source.prefix, source.layout.format);
  }
  if (options.format || options.type) {
    // Without a manifest, the stored types stand for the vocabulary, and each id is checked.
    const bool narrow = std::all_of(sources.begin(), sources.end(),
                                    [](auto& source) { return size_of(source.layout.type) <= 2; });
    const bool trusts_ids = narrow || options.type || shape.format == DatasetFormat::kLlmc;
    const uint64_t known = first.vocabulary_size();
    shape.type = choose_id_type(shape.format,
                                known > 0    ? known
                                : trusts_ids ? 1
                                             : INT32_MAX,
                                options.type);
  }
  if (!options.format && shape.ids_per_file == 0 && first.manifest)
    shape.ids_per_file = first.manifest->options["max_tokens_per_file"].count_or(0);
  shape.check();
  check_can_write(shape.format);
  return shape;
}

/// The manifest does not say what kind of file a tokenizer was, but a dictionary is a .txt.
void warn_of_foreign_ids(const StoredDataset& source, DatasetFormat format, const RunOptions& run) {
  if (format != DatasetFormat::kFairseq || source.layout.format == format || !source.manifest)
    return;
  const Json& name = source.manifest->tokenizer["name"];
  if (name.is_string() && !name.string().ends_with(".txt")) run.warn(std::string(kNotFairseqIds));
}

/// The layers that all have, and that the format can hold.
std::vector<Layer> common_layers(Sources sources, DatasetFormat format, bool forces,
                                 const RunOptions& run) {
  std::vector<Layer> layers{kIdsLayer};
  for (const Layer& layer : kLayers) {
    const auto has_it = [&](const StoredDataset& source) { return source.has(layer); };
    const auto have = std::count_if(sources.begin(), sources.end(), has_it);
    const bool is_held = can_hold(format, layer);
    const bool may_be_unknown = have > 0 && layer.unit == Layer::Unit::kDocument;
    if ((have == std::ssize(sources) || may_be_unknown) && is_held) {
      layers.push_back(layer);
    } else if (have > 0 && layer == kMaskLayer) {
      const char* cause = is_held ? "not every dataset has a mask" : "this format has no mask";
      if (!forces)
        throw Error("{}, so all tokens would be trained; if that is meant, pass --force", cause);
      run.warn(fmt::format("the mask is left out, since {}", cause));
    } else if (have > 0) {
      run.warn(fmt::format("the {} are left out, since {}", layer.name,
                           is_held                 ? "not every dataset has them"
                           : has_sequences(format) ? "this format has no place for them"
                                                   : "this format has no sequences"));
    }
  }
  return layers;
}

void join_lists(Sources sources, std::string_view suffix, Publisher& publisher) {
  OutputFile* joined = nullptr;
  uint64_t size = 0;
  for (const StoredDataset& source : sources) {
    const std::string path = source.prefix + std::string(suffix);
    const auto status = status_of(path);
    if (!status || !source.manifest) continue;
    if (joined == nullptr) joined = &publisher.create(suffix, Publisher::Role::kData);
    joined->copy_at(size, File(path), 0, status->size);
    size += status->size;
  }
}

Json join_input_tables(Sources shards) {
  InputTable joined;
  for (const StoredDataset& shard : shards) {
    if (shard.manifest->by_input.is_null()) return {};
    with_place(shard.prefix + std::string(Manifest::kSuffix),
               [&] { joined.append_shard(InputTable::from_json(shard.manifest->by_input)); });
  }
  return joined.to_json();
}

Manifest concatenate(const MergeOptions& options, Sources sources, std::string_view command,
                     bool is_whole_job, const RunOptions& run) {
  const DatasetShape shape = choose_shape(options, sources);
  if (!options.force) refuse_to_empty_from(sources, options.prefix);
  warn_of_foreign_ids(sources[0], shape.format, run);
  const std::vector<Layer> layers = common_layers(sources, shape.format, options.force, run);
  NewDataset output(options.prefix, sources, shape, layers, Json::Object{{"command", command}}, run,
                    {options.force});
  uint64_t total = 0;
  for (const StoredDataset& source : sources) total += source.ids() * size_of(shape.type);
  std::atomic<bool> has_bad_index = false;
  output.layer(0).on_progress = [&](uint64_t done) {
    if (has_bad_index) throw Error("stopped");  // The index's own error comes first.
    run.progress(done, total);
  };
  for (size_t i = 0; i < layers.size(); ++i) {
    DatasetWriter& writer = output.layer(i);
    const auto write_index = [&] {
      try {
        for (const StoredDataset& source : sources) {
          if (source.has(layers[i])) {
            append_index(source.open(layers[i]), writer.index(), run.threads);
          } else {
            append_empty_sequences(source, *writer.index());
          }
        }
        if (writer.index() != nullptr) writer.index()->finish(run.threads);
      } catch (const Error&) {
        has_bad_index = true;
        throw;
      }
    };
    const auto write_ids = [&] {
      for (const StoredDataset& source : sources) {
        if (source.has(layers[i])) append_ids(source.open(layers[i]), writer, run.threads);
      }
    };
    in_parallel(2, [&](size_t task) { task == 0 ? write_index() : write_ids(); });
  }
  for (const StoredDataset& source : sources) {
    if (shape.format == DatasetFormat::kFairseq &&
        source.layout.documents != source.layout.sequences)
      run.warn(source.prefix +
               ": fairseq's index has no documents, so only its sequences are kept");
  }
  join_lists(sources, ErrorLog::kSuffix, output.publisher());
  // All the shards of a job make what one run would have, manifest included.
  if (is_whole_job) {
    output.manifest().steps.pop_back();
    output.manifest().inputs = sources[0].manifest->inputs;
    output.manifest().shard = {};
    output.manifest().contents = sources[0].manifest->contents;
    output.manifest().by_input = join_input_tables(sources);
    for (Json& step : output.manifest().steps) step.erase("shard");
    if (output.manifest().lists_removed())
      join_lists(sources, Manifest::kRemovedSuffix, output.publisher());
  }
  return output.publish();
}

/// Shards of a job that was asked for a foreign format say so.
MergeOptions with_wanted_format(MergeOptions options, const StoredDataset& first) {
  if (options.format || !first.manifest || !first.manifest->shard.contains("merged"))
    return options;
  with_place(first.prefix + std::string(Manifest::kSuffix), [&] {
    const Json& merged = first.manifest->shard["merged"];
    options.format = format_named(merged.at("format").string());
    options.type = options.type.value_or(id_type_named(merged.at("dtype").string()));
    if (options.ids_per_file == 0) options.ids_per_file = merged["max_tokens_per_file"].count_or(0);
  });
  return options;
}

std::vector<StoredDataset> open_on_disk(std::span<const std::string> paths,
                                        const std::string& output) {
  std::vector<StoredDataset> sources;
  for (const std::string& prefix : find_prefixes(paths, output))
    sources.push_back(open_source(prefix, false));
  return sources;
}

/// `deliver` gets the result once it is on the disk.
Manifest merge_on_disk(const MergeOptions& options, std::vector<StoredDataset> sources,
                       const RunOptions& run, const std::function<void(const Manifest&)>& deliver) {
  if (!options.force) check_same_ids(sources, run);
  const bool is_whole_job = !options.force && order_shards(sources);
  const StoredDataset& first = sources[0];
  Manifest manifest =
      concatenate(with_wanted_format(options, first), sources, "merge", is_whole_job, run);
  if (deliver) deliver(manifest);
  if (is_whole_job) forget_commits(job_prefix(first.url.empty() ? first.prefix : first.url), run);
  return manifest;
}

Manifest merge_with_buckets(MergeOptions options, const RunOptions& run) {
  MergeStaging staging(options.prefix, options.temporary_folder, run);
  RunOptions with_urls = run;
  with_urls.on_warning = [&](const std::string& message) { run.warn(staging.with_urls(message)); };
  try {
    std::vector<StoredDataset> sources;
    for (auto path = options.paths.begin(); path != options.paths.end();) {
      const auto end = is_url(*path) ? path + 1 : std::find_if(path, options.paths.end(), is_url);
      std::ranges::move(
          is_url(*path) ? staging.fetch(*path) : open_on_disk({path, end}, options.prefix),
          std::back_inserter(sources));
      path = end;
    }
    options.prefix = staging.local_output();
    return merge_on_disk(options, std::move(sources), with_urls,
                         [&](const Manifest& merged) { staging.deliver(merged, options.force); });
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}", staging.with_urls(error.what()));
  }
}

}  // namespace

Manifest merge(const MergeOptions& options, const RunOptions& run) {
  if (is_url(options.prefix) || std::ranges::any_of(options.paths, is_url))
    return merge_with_buckets(options, run);
  return merge_on_disk(options, open_on_disk(options.paths, options.prefix), run, nullptr);
}

Manifest convert(const MergeOptions& options, const RunOptions& run) {
  const StoredDataset source = open_source(options.paths.at(0), false);
  return concatenate(options, {&source, 1}, "convert", false, run);
}

}  // namespace tokmill
