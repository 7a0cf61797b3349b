#include "lib/dataset/writer.hpp"

#include <mutex>

namespace tokmill {

void PackedBatch::clear() {
  bytes.recycle();
  sequence_ends.clear();
  document_ends.clear();
  discards_open_document = false;
}

void PackedBatch::seal() {
  const bool closes_any = !document_ends.empty() && document_ends.back() > 0;
  const size_t closed_size = closes_any ? sequence_ends[document_ends.back() - 1] : 0;
  closed = Checksum::of(view(bytes).substr(0, closed_size));
  open = Checksum::of(view(bytes).substr(closed_size));
}

DatasetWriter::DatasetWriter(Publisher& publisher, std::string stem, IndexFormat format,
                             IdType type, uint32_t longest_sequence)
    : stem_(std::move(stem)),
      id_size_(size_of(type)),
      data_(publisher.open(stem_ + ".bin", Publisher::Role::kData)),
      index_(publisher, stem_, format, type, longest_sequence) {}

void DatasetWriter::place(PackedBatch& batch) {
  if (batch.discards_open_document) discard_open_document();
  batch.offset = written_.size;
  batch.discards_before = discards_.size();
  const int id_bits = std::countr_zero(id_size_);
  size_t sequence = 0;
  const auto end_sequences = [&](size_t until) {
    for (; sequence < until; ++sequence) {
      const uint64_t end = batch.offset + batch.sequence_ends[sequence];
      index_.add_sequence((end - std::exchange(sequence_start_, end)) >> id_bits);
    }
  };
  for (const uint32_t until : batch.document_ends) {
    end_sequences(until);
    index_.end_document();
  }
  end_sequences(batch.sequence_ends.size());
  written_.append(batch.closed);
  if (!batch.document_ends.empty()) closed_ = written_;
  written_.append(batch.open);
}

void DatasetWriter::write(const PackedBatch& batch) {
  const std::shared_lock lock(writing_);
  const bool cut_back = batch.discards_before < discards_.size();
  const uint64_t limit = cut_back ? discards_[batch.discards_before] : UINT64_MAX;
  if (batch.offset < limit)
    data_.write_at(batch.offset, view(batch.bytes).substr(0, limit - batch.offset));
}

void DatasetWriter::discard_open_document() {
  if (written_.size > closed_.size) {
    const std::unique_lock lock(writing_);
    discards_.push_back(closed_.size);
  }
  written_ = closed_;
  sequence_start_ = closed_.size;
  index_.discard_open_document();
}

Json DatasetWriter::save() {
  return Json::Object{{"data", written_.to_json()}, {"index", index_.save()}};
}

void DatasetWriter::restore(const Json& state) {
  written_ = closed_ = Checksum::from_json(state.at("data"));
  written_.check(data_, 0);
  sequence_start_ = written_.size;
  index_.restore(state.at("index"));
}

std::vector<Manifest::Output> DatasetWriter::finish() {
  data_.truncate(written_.size);
  const Checksum index = index_.finish();
  return {{stem_ + ".bin", written_.size, written_.crc32},
          {stem_ + ".idx", index.size, index.crc32}};
}

}  // namespace tokmill
