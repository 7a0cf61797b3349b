#include "lib/transform/source_scan.hpp"

#include <atomic>

namespace tokmill {

uint64_t SourceDocument::hash(uint64_t seed) const {
  constexpr uint64_t kPiece = uint64_t{64} << 10;  // Another size would give other splits.
  if (extent.size == 0) return hash_bytes("", seed);
  DatasetReader::Window window;
  for (uint64_t at = 0; at < extent.size; at += kPiece)
    seed = hash_bytes(read(at, kPiece, window), seed);
  return seed;
}

std::string_view SourceDocument::read(uint64_t at, uint64_t size,
                                      DatasetReader::Window& window) const {
  assert(at <= extent.size);
  size = std::min(size, extent.size - at);
  return is_held ? bytes.substr(at, size) : layer.read_bytes(extent.offset + at, size, window);
}

OpenSource::OpenSource(const StoredDataset& source, std::span<const Layer> layers)
    : layers_(layers.begin(), layers.end()) {
  for (const Layer& layer : layers) {
    stored_.push_back(source.open(layer));
    readers_.emplace_back(stored_.back().prefix);
  }
}

uint64_t OpenSource::size() const {
  uint64_t size = 0;
  for (const DatasetReader& reader : readers_) size += reader.data_size();
  return size;
}

/// Returns the block's part in the CRC of the whole file. Those parts add up in any order.
uint32_t OpenSource::load(size_t layer, DocumentBlock& block) const {
  const DatasetReader& reader = readers_[layer];
  DocumentBlock::Stretch& stretch = block.stretches_[layer];
  stretch.name = layers_[layer].name;
  stretch.layer = &reader;
  stretch.extents.clear();
  stretch.lengths.clear();
  stretch.bytes.clear();
  DocumentScanner scanner(reader, block.dealt_.range);
  const auto keep = [&, is_held = block.is_held()](uint32_t length) {
    if (is_held) stretch.lengths.push_back(length);
  };
  for (DocumentExtent extent; scanner.next(extent, keep);) stretch.extents.push_back(extent);
  if (stretch.extents.empty()) return 0;

  const uint64_t begin = stretch.extents[0].offset;
  const uint64_t end = stretch.extents.back().offset + stretch.extents.back().size;
  if (begin > end || end > reader.data_size()) reader.fail_size(end);
  if (block.is_held()) reader.append_bytes(begin, end - begin, stretch.bytes);
  if (!stored_[layer].parts[0].crc32) return 0;
  Checksum part = block.is_held() ? Checksum::of(view(stretch.bytes))
                                  : Checksum::of(reader.data(), begin, end - begin);
  part.append(Checksum{0, reader.data_size() - end});
  return part.crc32;
}

void OpenSource::scan(DocumentRange range, const RunOptions& run,
                      const std::function<Visitor(Seat&)>& make_visitor) const {
  const bool is_all = range.begin == 0 && range.end == layer(0).layout().documents;
  for (size_t i = 0; is_all && i < layers(); ++i) stored_[i].check_index_sum(run.threads);
  RangeDealer dealer(readers_, true, range);
  std::vector<std::atomic<uint32_t>> sums(layers());
  take_turns(run.threads, [&](Seat& seat) {
    const Visitor visit = make_visitor(seat);
    DocumentBlock block;
    block.stretches_.resize(layers());
    const auto deal = [&] {
      if (!dealer.next(block.dealt_)) return false;
      run.progress(find_start(layer(0), block.first_number()).offset, layer(0).data_size());
      return true;
    };
    while (seat.take(deal)) {
      for (size_t i = 0; i < layers(); ++i) sums[i] ^= load(i, block);
      visit(block);
    }
  });
  // What is written gets a checksum of its own, which must not vouch for damaged ids.
  for (size_t i = 0; is_all && i < layers(); ++i) check_sum(stored_[i].parts[0], {sums[i]});
}

}  // namespace tokmill
