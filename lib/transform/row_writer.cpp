#include "lib/transform/row_writer.hpp"

#include "formats/dataset/origins.hpp"

namespace tokmill {
namespace {

/// An item is this and its number of ids. If it is carried, each layer's values follow. An origin,
/// with its size in front, is always there in its layer's place.
enum class Item : char { kCarried, kInSource };

/// That of a stretch of the document which begins so many ids into it.
void append_origin(const SourceDocument& origins, uint64_t ids_before, Buffer<char>& item) {
  DatasetReader::Window window;
  std::string_view entries = origins.bytes;
  if (!origins.is_held && origins.extent.sequences > 0) {
    const uint64_t first = origins.extent.first_sequence;
    origins.layer.for_each_sequence(first, first + 1, [&](DatasetReader::Sequence sequence) {
      entries = origins.read(0, sequence.length, window);
    });
  }
  Origin origin = Origin::take(entries);
  origin.offset += ids_before;
  const size_t size_at = item.size();
  item.append(bytes_of_value(uint32_t{0}));
  origin.append_to(item);
  store(&item[size_at], uint32_t(item.size() - size_at - sizeof(uint32_t)));
}

}  // namespace

void RowLayout::add_item(const DocumentBlock& block, size_t index, uint64_t at, uint64_t size,
                         uint64_t row, RecordSorter::Feeder& feeder, Buffer<char>& scratch) const {
  const SourceDocument ids = block.document(0, index);
  const int id_bits = std::countr_zero(id_size());
  const uint64_t length = size >> id_bits;
  // A large item is cheap to fetch from anywhere, and full rows keep the order of the source.
  const bool is_carried = ids.is_held && size <= (length == capacity ? 2U << 10 : 32U << 10);
  scratch.clear();
  scratch.push_back(char(is_carried ? Item::kCarried : Item::kInSource));
  scratch.append(bytes_of_value(uint32_t(length)));
  if (is_carried) scratch.append(ids.bytes.substr(at, size));
  for (size_t layer = 1; layer < layers.size(); ++layer) {
    const SourceDocument values = block.document(layer, index);
    if (layers[layer].unit == Layer::Unit::kDocument) {
      append_origin(values, at >> id_bits, scratch);
      continue;
    }
    const size_t each = value_size(layer);
    if (values.extent.size != (ids.extent.size >> id_bits) * each)
      throw Error("{} does not fit the ids in document {}", values.layer.prefix(),
                  block.first_number() + index);
    if (is_carried) scratch.append(values.bytes.substr((at >> id_bits) * each, length * each));
  }
  feeder.add({row, (ids.extent.offset + at) >> id_bits}, view(scratch), is_carried ? 0 : size);
}

RowWriter::RowWriter(const RowLayout& layout, NewDataset& output, OpenRow& carried, Seat& seat)
    : layout_(layout), carried_(carried), seat_(seat) {
  for (size_t layer = 0; layer <= layout.layers.size(); ++layer)
    writers_.emplace_back(output.layer(layer), seat);
  for (size_t layer = 0; layer < layout.layers.size(); ++layer) {
    value_sizes_.push_back(layout.value_size(layer));
    if (!layout.pad_id) continue;
    const uint64_t value = layer == 0 ? *layout.pad_id : layout.layers[layer].padding.value_or(0);
    const uint64_t stored = value + uint64_t(layout.source.layer(layer).layout().id_bias());
    std::string& padding = paddings_.emplace_back();
    for (size_t i = 0; i < 1024; ++i)
      padding += bytes_of_value(stored).substr(0, value_sizes_[layer]);
  }
}

void RowWriter::write(const RecordSorter::Batch& batch) {
  row_ = {};
  if (batch.continues_major) {
    seat_.wait();
    row_ = carried_;
  }
  uint64_t number = batch.records.front().key.major;
  for (const RecordSorter::Record& item : batch.records) {
    if (item.key.major != number) end_row();
    number = item.key.major;
    add(item);
  }
  if (batch.ends_major) {
    end_row();
  } else {
    seat_.wait();
    carried_ = row_;
  }
  TurnWriter::end_task(writers_);
}

void RowWriter::add(const RecordSorter::Record& item) {
  if (!row_.has_begun) mark_boundary();
  row_.has_begun = true;
  std::string_view bytes = item.bytes;
  const bool is_carried = take_value<Item>(bytes) == Item::kCarried;
  const auto length = take_value<uint32_t>(bytes);
  for (size_t layer = 0; layer < value_sizes_.size(); ++layer) {
    const bool is_origin = layout_.layers[layer].unit == Layer::Unit::kDocument;
    const size_t size = is_origin ? take_value<uint32_t>(bytes) : length * value_sizes_[layer];
    if (is_carried || is_origin) {
      writers_[layer].append(bytes.substr(0, size));
      bytes.remove_prefix(size);
    } else {
      writers_[layer].append(layout_.source.layer(layer), item.key.minor * value_sizes_[layer],
                             size);
    }
  }
  row_.length += length;
  mark_boundary();
}

void RowWriter::mark_boundary() {
  writers_.back().append(
      bytes_of_value(uint32_t(row_.length + layout_.source.layer(0).layout().id_bias())));
}

void RowWriter::end_row() {
  assert(row_.has_begun && row_.length <= layout_.capacity);
  for (size_t layer = 0; layer < paddings_.size(); ++layer) {
    if (layout_.layers[layer].unit == Layer::Unit::kDocument) continue;
    uint64_t missing = (layout_.capacity - row_.length) * value_sizes_[layer];
    while (missing > 0) {
      const std::string_view some = std::string_view(paddings_[layer]).substr(0, missing);
      writers_[layer].append(some);
      missing -= some.size();
    }
  }
  for (TurnWriter& writer : writers_) {
    writer.end_sequence();
    writer.end_document();
  }
  row_ = {};
}

}  // namespace tokmill
