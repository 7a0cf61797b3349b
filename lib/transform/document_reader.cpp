#include "lib/transform/document_reader.hpp"

namespace tokmill {

DocumentReader::DocumentReader(StoredDataset layer, const RunOptions& run)
    : layer_(std::move(layer)), run_(run), reader_(layer_.prefix), scanner_(reader_) {
  // What is written gets a checksum of its own, which must not vouch for damaged ids.
  layer_.check_index_sum();
  if (layer_.parts[0].crc32) check_sum(layer_.parts[0], Checksum::of(File(layer_.parts[0].path)));
}

template <typename Visit>
void DocumentReader::for_each_piece(uint64_t offset, uint64_t size, Visit visit) {
  for (uint64_t at = 0; at < size; at += kMostHeld)
    visit(reader_.read_bytes(offset + at, std::min<uint64_t>(kMostHeld, size - at)));
}

bool DocumentReader::next() {
  lengths_.clear();
  const auto keep = [&](uint32_t length) {
    if (lengths_.size() < kMostHeld) lengths_.push_back(length);
  };
  if (!scanner_.next(extent_, keep)) return false;
  bytes_ = is_held() ? reader_.read_bytes(extent_.offset, extent_.size) : "";
  if ((extent_.offset ^ (extent_.offset + extent_.size)) >> 20 != 0)
    run_.progress(extent_.offset, reader_.data_size());
  return true;
}

uint64_t DocumentReader::hash(uint64_t seed) {
  if (extent_.size == 0) return hash_bytes("", seed);
  for_each_piece(extent_.offset, extent_.size,
                 [&](std::string_view piece) { seed = hash_bytes(piece, seed); });
  return seed;
}

void DocumentReader::copy_to(DatasetWriter& writer) {
  if (!is_held()) return copy_to(writer, extent_);
  writer.add_document(lengths_, bytes_);
}

void DocumentReader::copy_to(DatasetWriter& writer, const DocumentExtent& extent) {
  reader_.for_each_sequence(
      extent.first_sequence, extent.first_sequence + extent.sequences,
      [&](DatasetReader::Sequence sequence) { writer.index()->add_sequence(sequence.length); });
  writer.index()->end_document();
  copy_to(writer, extent.offset, extent.size);
}

void DocumentReader::copy_to(DatasetWriter& writer, uint64_t offset, uint64_t size) {
  for_each_piece(offset, size, [&](std::string_view piece) { writer.append(piece); });
}

}  // namespace tokmill
