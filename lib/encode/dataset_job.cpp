#include "lib/encode/dataset_job.hpp"

#include <cassert>
#include <deque>

#include "lib/dataset/outputs.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/sinks/export.hpp"

namespace tokmill {
namespace {

std::vector<Layer> layers_of(const DatasetJob& job) {
  const Framing& framing = job.tokens.framing;
  std::vector<Layer> layers{kIdsLayer};
  if (framing.offsets) layers.push_back(kOffsetsLayer);
  if (framing.has_mask && can_hold(job.shape.format, kMaskLayer)) layers.push_back(kMaskLayer);
  if (framing.origins) layers.push_back(kOriginsLayer);
  return layers;
}

/// The writers live in `owner`.
ColumnWriters open_writers(const DatasetJob& job, Publisher& publisher,
                           std::deque<DatasetWriter>& owner) {
  const std::vector<Layer> layers = layers_of(job);
  const auto open = [&](const Layer& layer) -> DatasetWriter* {
    if (std::ranges::count(layers, layer) == 0) return nullptr;
    return &owner.emplace_back(publisher, layer.stem(), job.shape.of(layer));
  };
  return {.ids = open(kIdsLayer),
          .offsets = open(kOffsetsLayer),
          .mask = open(kMaskLayer),
          .origins = open(kOriginsLayer)};
}

WrittenDatasets::Dataset finish_writers(ColumnWriters writers) {
  WrittenDatasets::Dataset dataset;
  for (DatasetWriter* writer : writers.all()) writer->finish(dataset.files);
  if (const IndexWriter* index = writers.ids->index()) dataset.layout = index->layout();
  dataset.ids = writers.ids->ids();
  return dataset;
}

}  // namespace

void write_datasets(DatasetJob job, const InputOptions& reading, std::span<const Input> inputs,
                    const RunOptions& run, const std::function<void(WrittenDatasets)>& publish) {
  assert(!job.publishers.empty());
  assert(job.shape.type == job.tokens.framing.type);
  std::deque<DatasetWriter> writers;
  job.tokens.columns.clear();
  for (Publisher* publisher : job.publishers) {
    retire_dataset(*publisher, job.shape, layers_of(job), job.forces, run);
    job.tokens.columns.push_back(open_writers(job, *publisher, writers));
  }
  std::optional<ErrorLog> errors;
  if (job.lists_bad_records) job.tokens.errors = &errors.emplace(*job.publishers.front());
  Checkpoints checkpoints(job.publishers, inputs, job.tokenizer, job.options, run);
  job.tokens.checkpoints = &checkpoints;
  job.tokens.folder = job.publishers.front()->folder();

  checkpoints.guard([&] {
    WrittenDatasets written{tokenize(job.tokens, reading, inputs, run)};
    if (written.counts.documents == 0 && !job.may_empty) {
      for (const Publisher* publisher : job.publishers)
        refuse_to_empty_dataset(publisher->prefix());
    }
    for (const ColumnWriters column : job.tokens.columns)
      written.datasets.push_back(finish_writers(column));
    if (errors) errors->finish();
    publish(std::move(written));
  });
}

}  // namespace tokmill
