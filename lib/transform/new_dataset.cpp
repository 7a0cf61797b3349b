#include "lib/transform/new_dataset.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/pipeline/outputs.hpp"

namespace tokmill {
namespace {

const std::string& checked(const std::string& prefix, std::span<const StoredDataset> sources) {
  check_prefix(prefix);
  std::vector<Input> inputs;
  const auto add = [&](const std::string& path) {
    if (const auto status = status_of(path)) inputs.push_back({path, *status});
  };
  for (const StoredDataset& source : sources) {
    for (const StoredDataset::Part& part : source.parts) add(part.path);
    for (const std::string& stem : source.stems) add(source.prefix + stem + ".idx");
    add(source.prefix + std::string(Manifest::kSuffix));
  }
  std::vector<std::string> outputs;
  for (const std::string& suffix : dataset_suffixes(prefix)) outputs.push_back(prefix + suffix);
  refuse_to_overwrite(inputs, outputs);
  return prefix;
}

/// The first one's tokenizer and options, with the inputs, steps and losses of all.
Manifest carry_forward(std::span<const StoredDataset> sources, Json step) {
  constexpr size_t kMostListed = 1000;
  Manifest carried{.options = Json::Object{}, .counts = Json::Object{}};
  Json::Array inputs;
  Json::Array names;
  const auto add_new = [](Json::Array& to, const Json& value) {
    if (to.size() <= kMostListed && std::find(to.begin(), to.end(), value) == to.end())
      to.push_back(value);
  };
  const Manifest* last = nullptr;
  for (const StoredDataset& source : sources) {
    add_new(names, source.prefix);
    if (!source.manifest) continue;
    const Manifest& manifest = *source.manifest;
    with_place(source.prefix + std::string(Manifest::kSuffix), [&] {
      if (carried.tokenizer.is_null()) {
        carried.tokenizer = manifest.tokenizer;
        carried.options = manifest.options.object();
      }
      for (const auto& [name, count] : manifest.counts.object())
        carried.counts.set(name, (carried.counts[name].count_or(0) + count.count()) & INT64_MAX);
      if (last == nullptr || last->inputs != manifest.inputs) {
        for (const Json& input : manifest.inputs.array()) add_new(inputs, input);
      }
    });
    for (const Json& earlier : manifest.steps) add_new(carried.steps, earlier);
    last = &manifest;
  }
  carried.inputs = std::move(inputs);
  // A shard stays one, and can be merged with those that the same was done to.
  if (sources.size() == 1 && last != nullptr && last->shard.is_object()) {
    carried.shard = last->shard;
    carried.shard.set("job", fingerprint_of(last->shard["job"].dump() + step.dump()));
  }
  step.set("sources", std::move(names));
  carried.steps.push_back(std::move(step));
  return carried;
}

}  // namespace

NewDataset::NewDataset(const std::string& prefix, std::span<const StoredDataset> sources,
                       DatasetShape shape, std::span<const std::string> stems, Json step)
    : publisher_(real_file_system(), checked(prefix, sources)),
      manifest_(carry_forward(sources, std::move(step))) {
  publisher_.start_afresh();
  retire_dataset(publisher_);
  publisher_.retire(ErrorLog::kSuffix);
  for (const std::string& stem : stems)
    writers_.emplace_back(publisher_, stem,
                          stem.empty() ? shape : DatasetShape{shape.format, IdType::kInt32});
  shape.describe(manifest_.options);
  manifest_.options.set("offsets",
                        std::count(stems.begin(), stems.end(), StoredDataset::kOffsets) > 0);
}

void NewDataset::finish() {
  for (DatasetWriter& writer : writers_) writer.finish(manifest_.outputs);
  manifest_.counts.set("tokens", writers_[0].ids());
  if (const IndexWriter* index = writers_[0].index()) {
    const IndexLayout& layout = index->layout();
    manifest_.counts.set("sequences", layout.sequences);
    // fairseq's index has lost the documents of shards, which their manifests still count.
    if (layout.format == DatasetFormat::kMegatron || !manifest_.steps.empty())
      manifest_.counts.set("documents", layout.documents);
  }
  publisher_.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest_.dump());
  publisher_.close_files();
}

StoredDataset open_source(const std::string& path, bool needs_documents) {
  StoredDataset source(path);
  if (needs_documents) check_has_index(source.prefix, source.layout.format);
  if (source.layout.has_modes)
    throw Error("{}.idx has a mode for each sequence, which tokmill cannot carry over",
                source.prefix);
  source.check_sizes();
  return source;
}

}  // namespace tokmill
