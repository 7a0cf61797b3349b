#include "lib/api/dataset_builder.hpp"

#include "formats/base/error.hpp"
#include "formats/dataset/ids.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/sinks/export.hpp"

namespace tokmill {
namespace {

DatasetShape shape_for(const DatasetBuilder::Options& options) {
  check_prefix(options.prefix);
  check_can_write(options.format);
  const uint64_t unknown_size = options.type ? 1 : INT32_MAX;
  const uint64_t size = options.tokenizer != nullptr
                            ? options.tokenizer->tokenizer().vocabulary_size()
                            : unknown_size;
  return {options.format, choose_id_type(options.format, size, options.type)};
}

}  // namespace

DatasetBuilder::DatasetBuilder(const Options& options, RunOptions run)
    : run_(std::move(run)),
      shape_(shape_for(options)),
      id_end_(highest_value(shape_.type) + 1),
      publisher_(options.prefix, dataset_publishing(options.prefix, [](const std::string&) {}),
                 run_),
      manifest_{.options = Json::Object{}, .inputs = Json::Array{}} {
  if (options.tokenizer != nullptr) {
    manifest_.tokenizer = options.tokenizer->describe();
    id_end_ = options.tokenizer->tokenizer().vocabulary_size();
  }
  shape_.describe(manifest_.options);
  retire_dataset(publisher_, shape_, layers_, false, run_);
  publisher_.retire(Manifest::kErrorsSuffix);
  publisher_.start_afresh();
  writers_.emplace_back(publisher_, kIdsLayer.stem(), shape_.of(kIdsLayer));
}

void DatasetBuilder::check(std::span<const int64_t> ids,
                           std::optional<std::span<const int64_t>> mask) const {
  if (const int64_t* id = find_id_beyond(ids, id_end_))
    throw UsageError("document {} has the id {}, but ids are from 0 to {}", documents_, *id,
                     id_end_ - 1);
  if (documents_ > 0 && mask.has_value() != (layers_.size() > 1))
    throw UsageError("either every document has a mask, or none");
  if (!mask) return;
  if (!can_hold(shape_.format, kMaskLayer))
    throw UsageError("the {} format has no mask", name_of(shape_.format));
  if (mask->size() != ids.size())
    throw UsageError("the mask has {} values for {} ids", mask->size(), ids.size());
  if (const int64_t* value = find_id_beyond(*mask, 2))
    throw UsageError("a mask holds only 0 and 1, and this has {}", *value);
}

void DatasetBuilder::add(std::span<const int64_t> ids,
                         std::optional<std::span<const int64_t>> mask) {
  constexpr size_t kBatchSize = size_t{1} << 20;
  check(ids, mask);
  if (mask && documents_ == 0) {
    layers_.push_back(kMaskLayer);
    writers_.emplace_back(publisher_, kMaskLayer.stem(), shape_.of(kMaskLayer));
  }
  append(0, ids);
  if (mask) {
    append(1, *mask);
    trained_ += uint64_t(std::ranges::count(*mask, 1));
  }
  ++documents_;
  if (batches_[0].bytes.size() + batches_[0].sequence_ends.size() >= kBatchSize) flush();
}

void DatasetBuilder::append(size_t layer, std::span<const int64_t> values) {
  PackedBatch& batch = batches_[layer];
  const DatasetShape shape = writers_[layer].shape();
  const size_t size = values.size() * size_of(shape.type);
  store_ids(values, {shape.format, shape.type}, batch.bytes.room_for(size));
  batch.bytes.resize(batch.bytes.size() + size);
  batch.sequence_ends.push_back(batch.bytes.size());
  batch.document_ends.push_back(uint32_t(batch.sequence_ends.size()));
}

void DatasetBuilder::flush() {
  for (size_t layer = 0; layer < writers_.size(); ++layer) {
    PackedBatch& batch = batches_[layer];
    batch.seal();
    writers_[layer].place(batch);
    writers_[layer].write(batch);
    batch.clear();
  }
}

const Manifest& DatasetBuilder::publish() {
  flush();
  for (DatasetWriter& writer : writers_) writer.finish(manifest_.outputs);
  const IndexWriter* index = writers_[0].index();
  manifest_.counts =
      Json::Object{{"documents", documents_},
                   {"sequences", index != nullptr ? index->layout().sequences : documents_},
                   {"tokens", writers_[0].ids()}};
  if (layers_.size() > 1) manifest_.counts.set("trained_tokens", trained_);
  export_staged(publisher_, shape_, layers_, manifest_, run_);
  publisher_.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest_.dump());
  publisher_.publish();
  return manifest_;
}

}  // namespace tokmill
