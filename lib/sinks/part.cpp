#include "lib/sinks/part.hpp"

namespace tokmill {

void Part::copy(const Layer& layer, const std::function<void(std::string_view)>& take) {
  const auto staged = std::ranges::find(layers_, layer, &StagedLayer::layer);
  assert(staged != layers_.end() && layer.unit == Layer::Unit::kToken);
  const DatasetReader& reader = staged->reader;
  const uint64_t offset = find_start(reader, extent_.documents.begin).offset;
  read_in_blocks(reader.data(), offset, extent_.ids * size_of(reader.layout().type),
                 [&](std::string_view bytes) {
                   sums_[size_t(staged - layers_.begin())].append(bytes);
                   take(bytes);
                 });
}

void Part::for_each_length(const std::function<void(uint32_t)>& take) const {
  layers_[0].reader.for_each_sequence(
      extent_.first_sequence, extent_.first_sequence + extent_.sequences,
      [&](DatasetReader::Sequence sequence) { take(sequence.length); });
}

void Part::for_each_document_end(const std::function<void(uint64_t)>& take) const {
  DocumentScanner scanner(layers_[0].reader, extent_.documents);
  uint64_t end = 0;
  for (DocumentExtent document; scanner.next(document, [&](uint32_t length) { end += length; });)
    take(end);
}

void Part::load(size_t layer, uint64_t first, uint64_t last, LayerRows& rows) {
  const DatasetReader& reader = layers_[layer].reader;
  std::optional<uint64_t> offset;
  rows.offsets.assign(1, 0);
  reader.for_each_sequence(first, last, [&](DatasetReader::Sequence sequence) {
    offset = offset.value_or(sequence.offset);
    rows.offsets.push_back(rows.offsets.back() + int32_t(sequence.length));
  });
  rows.bytes.recycle();
  reader.append_bytes(offset.value_or(0),
                      size_t(rows.offsets.back()) * size_of(reader.layout().type), rows.bytes);
  sums_[layer].append(view(rows.bytes));
}

void Part::for_each_rows(const std::function<void(const PartRows&)>& take) {
  constexpr uint64_t kIdsAtOnce = uint64_t{256} << 10;
  std::vector<LayerRows> loaded(layers_.size());
  PartRows rows{&loaded[0]};
  for (size_t i = 1; i < layers_.size(); ++i) {
    assert(layers_[i].layer == kMaskLayer || layers_[i].layer == kBoundariesLayer);
    (layers_[i].layer == kMaskLayer ? rows.mask : rows.boundaries) = &loaded[i];
  }
  uint64_t first = extent_.first_sequence;
  uint64_t last = first;
  uint64_t weight = 0;
  const auto give = [&] {
    for (size_t i = 0; i < layers_.size(); ++i) load(i, first, last, loaded[i]);
    take(rows);
    first = last;
    weight = 0;
  };
  for_each_length([&](uint32_t length) {
    if (last > first && weight + length > kIdsAtOnce) give();
    weight += length + 4;
    ++last;
  });
  give();
}

}  // namespace tokmill
