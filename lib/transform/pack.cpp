#include "lib/transform/pack.hpp"

#include "formats/base/error.hpp"
#include "lib/transform/best_fit.hpp"
#include "lib/transform/document_reader.hpp"
#include "lib/transform/new_dataset.hpp"
#include "lib/transform/record_sorter.hpp"

namespace tokmill {
namespace {

/// A document is whole rows and a rest.
BestFit plan_rows(const StoredDataset& source, uint32_t capacity, PackResult& result) {
  const DatasetReader reader(source.prefix);
  DocumentScanner scanner(reader);
  std::map<uint32_t, uint64_t> counts;
  for (DocumentExtent document; scanner.next(document);) {
    const uint64_t length = document.size / size_of(source.layout.type);
    if (length >= capacity) counts[capacity] += length / capacity;
    if (length % capacity > 0) ++counts[uint32_t(length % capacity)];
    result.split_documents += length > capacity;
    ++(length > 0 ? result.packed_documents : result.empty_documents);
  }
  return {counts, capacity};
}

class RowWriter {
 public:
  RowWriter(const PackOptions& options, const IndexLayout& layout, NewDataset& output)
      : capacity_(options.length),
        id_size_(size_of(layout.type)),
        ids_(output.layer(0)),
        boundaries_(output.layer(1)) {
    const uint64_t stored = options.pad_id.value_or(0) + uint64_t(layout.id_bias());
    for (size_t i = 0; options.pad_id && i < 1024; ++i)
      padding_ += bytes_of_value(stored).substr(0, id_size_);
    bias_ = uint32_t(layout.id_bias());
  }

  /// Accounts for an item whose bytes the caller then appends.
  void add(uint64_t row, uint64_t size) {
    if (std::exchange(row_, row) != row) end_row();
    if (marks_ == 0) mark();
    length_ += size / id_size_;
    mark();
  }

  void end_row() {
    if (marks_ == 0) return;
    while (!padding_.empty() && length_ < capacity_) {
      const std::string_view some =
          std::string_view(padding_).substr(0, (capacity_ - length_) * id_size_);
      ids_.append(some);
      length_ += some.size() / id_size_;
    }
    ids_.index()->add_sequence(std::exchange(length_, 0));
    boundaries_.index()->add_sequence(std::exchange(marks_, 0));
    ids_.index()->end_document();
    boundaries_.index()->end_document();
  }

 private:
  void mark() {
    boundaries_.append(bytes_of_value(uint32_t(length_) + bias_));
    ++marks_;
  }

  uint64_t capacity_;
  size_t id_size_;
  uint32_t bias_;
  DatasetWriter& ids_;
  DatasetWriter& boundaries_;
  std::string padding_;
  uint64_t row_ = 0;
  uint64_t length_ = 0;
  uint64_t marks_ = 0;
};

void check_options(const PackOptions& options, const StoredDataset& source, const RunOptions& run) {
  const uint64_t known = source.vocabulary_size();
  const uint64_t highest =
      known > 0 ? known - 1 : highest_value(source.layout.type) - uint64_t(source.layout.id_bias());
  if (options.pad_id > highest) throw UsageError("--pad-id: this dataset's ids end at {}", highest);
  for (const std::string& stem : std::span(source.stems).subspan(1)) {
    if (stem == StoredDataset::kBoundaries)
      throw Error("{} is packed already; pack the dataset that it was made from", source.prefix);
    run.warn(fmt::format("the {} are left out", stem.substr(1)));
  }
}

}  // namespace

PackResult pack(const PackOptions& options, const RunOptions& run) {
  const StoredDataset source = open_source(options.common.source, true);
  check_options(options, source, run);
  PackResult result;
  BestFit plan = plan_rows(source, uint32_t(options.length), result);
  result.rows = plan.rows();
  result.padding = result.rows * options.length - source.ids();
  NewDataset output(options.common.prefix, {&source, 1}, shape_of(source),
                    {{"", std::string(StoredDataset::kBoundaries)}},
                    Json::Object{{"command", "pack"},
                                 {"length", options.length},
                                 {"pad_id", options.pad_id ? Json(*options.pad_id) : Json()}});
  Json& step = output.manifest().steps.back();
  step.set("padding", result.padding);
  step.set("split_documents", result.split_documents);
  step.set("empty_documents", result.empty_documents);

  // A record is an item's size and its ids, or for those of a large document, its offset.
  RecordSorter sorter(options.common.memory.beside(options.common.prefix));
  DocumentReader reader(source, run);
  const size_t id_size = size_of(source.layout.type);
  while (reader.next()) {
    const DocumentExtent& document = reader.extent();
    for (uint64_t at = 0, size = 0; at < document.size; at += size) {
      size = std::min(document.size - at, options.length * id_size);
      const uint64_t offset = reader.is_held() ? UINT64_MAX : document.offset + at;
      sorter.add(plan.take_row(uint32_t(size / id_size)),
                 {bytes_of_value(size), bytes_of_value(offset),
                  reader.is_held() ? reader.bytes().substr(at, size) : ""});
    }
  }
  RowWriter rows(options, source.layout, output);
  output.layer(0).on_progress = [&](uint64_t done) { run.progress(done, source.parts[0].size); };
  sorter.drain([&](uint64_t row, std::string_view record) {
    const auto size = take_value<uint64_t>(record);
    const auto offset = take_value<uint64_t>(record);
    rows.add(row, size);
    if (record.empty()) return reader.copy_to(output.layer(0), offset, size);
    output.layer(0).append(record);
  });
  rows.end_row();
  result.manifest = output.publish();
  return result;
}

}  // namespace tokmill
