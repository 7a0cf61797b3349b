#include "lib/transform/new_dataset.hpp"

#include <unordered_set>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "lib/corpus/sparing.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/sinks/export.hpp"
#include "lib/transform/windows.hpp"

namespace tokmill {
namespace {

/// Refuses the files of the sources, and whatever else is read.
Publisher::Options publishing_from(const std::string& prefix,
                                   std::span<const StoredDataset> sources,
                                   const Overwriting& overwriting) {
  check_prefix(prefix);
  std::vector<std::string> paths = overwriting.also_read;
  for (const StoredDataset& source : sources) {
    for (const StoredDataset::Part& part : source.parts) paths.push_back(part.path);
    for (const Layer& layer : source.layers) {
      if (layer != kIdsLayer) paths.push_back(source.prefix + layer.stem() + ".bin");
      paths.push_back(source.prefix + layer.stem() + ".idx");
    }
    paths.push_back(source.prefix + std::string(Manifest::kSuffix));
  }
  return dataset_publishing(prefix, sparing_also(overwriting.inputs, paths));
}

/// Keeps each value once, in the order in which they first came.
class Distinct {
 public:
  bool is_new(const Json& value) { return seen_.insert(hash_bytes(value.dump())).second; }

 private:
  std::unordered_set<uint64_t> seen_;
};

Json join_inputs(std::span<const StoredDataset> sources) {
  InputList inputs;
  Distinct distinct;
  const Json* last = nullptr;
  for (const StoredDataset& source : sources) {
    // The shards of a job all list the same.
    if (!source.manifest || (last != nullptr && *last == source.manifest->inputs)) continue;
    last = &source.manifest->inputs;
    with_place(source.prefix + std::string(Manifest::kSuffix), [&] {
      for (const Json& input : last->array()) {
        if (distinct.is_new(input)) inputs.add(input);
      }
    });
  }
  return inputs.to_json();
}

Json list_sources(std::span<const StoredDataset> sources) {
  InputList names;
  Distinct distinct;
  for (const StoredDataset& source : sources) {
    const Json name = spell_name(source.url.empty() ? source.prefix : source.url);
    if (distinct.is_new(name)) names.add(name);
  }
  return names.to_json();
}

/// The shards of one step each tell what they have removed. If another is among the `steps`, this
/// adds to its counts, and returns true.
bool join_shards_step(const Json& step, Json::Array& steps) {
  if (!step.contains("shard")) return false;
  const auto is_of_same_job = [&](const Json& other) {
    return other["shard"]["job"] == step["shard"]["job"];
  };
  const auto joined = std::ranges::find_if(steps, is_of_same_job);
  if (joined == steps.end()) return false;
  for (const auto& [name, count] : step.object()) {
    if (name.starts_with("removed_"))
      joined->set(name, (*joined)[name].count_or(0) + count.count());
  }
  return true;
}

/// The first one's tokenizer and options, with the inputs, steps and losses of all.
Manifest carry_forward(std::span<const StoredDataset> sources, Json step) {
  constexpr size_t kMostSteps = 1000;
  Manifest carried{
      .options = Json::Object{}, .inputs = join_inputs(sources), .counts = Json::Object{}};
  Distinct steps;
  for (const StoredDataset& source : sources) {
    if (!source.manifest) continue;
    const Manifest& manifest = *source.manifest;
    with_place(source.prefix + std::string(Manifest::kSuffix), [&] {
      if (carried.tokenizer.is_null()) {
        carried.tokenizer = manifest.tokenizer;
        carried.options = manifest.options.object();
      }
      for (const auto& [name, count] : manifest.counts.object())
        carried.counts.set(name, (carried.counts[name].count_or(0) + count.count()) & INT64_MAX);
    });
    carried.rules_revision = std::min(carried.rules_revision, manifest.rules_revision);
    for (const Json& earlier : manifest.steps) {
      if (!steps.is_new(earlier) || join_shards_step(earlier, carried.steps)) continue;
      if (carried.steps.size() < kMostSteps) carried.steps.push_back(earlier);
    }
  }
  carry_windows(sources, carried.options);
  // A shard stays one, and can be merged with those that the same was done to.
  if (sources.size() == 1 && sources[0].manifest && sources[0].manifest->shard.is_object()) {
    carried.shard = sources[0].manifest->shard;
    carried.shard.set("job", fingerprint_of(carried.shard["job"].dump() + step.dump()));
  }
  step.set("sources", list_sources(sources));
  carried.steps.push_back(std::move(step));
  return carried;
}

}  // namespace

NewDataset::NewDataset(const std::string& prefix, std::span<const StoredDataset> sources,
                       DatasetShape shape, std::span<const Layer> layers, Json step,
                       const RunOptions& run, const Overwriting& overwriting)
    : publisher_(prefix, publishing_from(prefix, sources, overwriting), run),
      manifest_(carry_forward(sources, std::move(step))),
      shape_(shape),
      layers_(layers.begin(), layers.end()),
      run_(run) {
  retire_dataset(publisher_, shape, layers, overwriting.forces, run);
  publisher_.retire(ErrorLog::kSuffix);
  publisher_.start_afresh();
  assert(layers.front() == kIdsLayer);
  for (const Layer& layer : layers)
    writers_.emplace_back(publisher_, layer.stem(), shape.of(layer));
  shape.describe(manifest_.options);
  manifest_.options.set("offsets", std::count(layers.begin(), layers.end(), kOffsetsLayer) > 0);
  const bool has_origins = std::ranges::count(layers, kOriginsLayer) > 0;
  if (has_origins || manifest_.options.contains("origins"))
    manifest_.options.set("origins", has_origins);
}

void NewDataset::forget_trained_tokens() { manifest_.counts.erase("trained_tokens"); }

void NewDataset::finish() {
  for (DatasetWriter& writer : writers_) {
    if (IndexWriter* index = writer.index()) index->finish(run_.threads);
    writer.finish(manifest_.outputs);
  }
  manifest_.counts.set("tokens", writers_[0].ids());
  if (const IndexWriter* index = writers_[0].index()) {
    const IndexLayout& layout = index->layout();
    manifest_.counts.set("sequences", layout.sequences);
    // fairseq's index has lost the documents of shards, which their manifests still count.
    if (layout.format == DatasetFormat::kMegatron || !manifest_.steps.empty())
      manifest_.counts.set("documents", layout.documents);
  }
  if (std::ranges::count(layers_, kMaskLayer) == 0) forget_trained_tokens();
  export_staged(publisher_, shape_, layers_, manifest_, run_);
  publisher_.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest_.dump());
  publisher_.close_files();
}

void refuse_to_empty_from(std::span<const StoredDataset> sources, const std::string& prefix) {
  const bool stays_shard = sources.size() == 1 && sources[0].manifest &&
                           sources[0].manifest->shard["count"].count_or(1) > 1;
  const bool has_ids = std::any_of(sources.begin(), sources.end(),
                                   [](const StoredDataset& source) { return source.ids() > 0; });
  if (!has_ids && !stays_shard) refuse_to_empty_dataset(prefix);
}

StoredDataset open_source(const std::string& path, bool needs_documents) {
  StoredDataset source(path);
  if (needs_documents || is_foreign(source.layout.format))
    check_has_index(source.prefix, source.layout.format);
  if (source.layout.has_modes)
    throw Error("{}.idx has a mode for each sequence, which tokmill cannot carry over",
                source.prefix);
  source.check_sizes();
  return source;
}

}  // namespace tokmill
