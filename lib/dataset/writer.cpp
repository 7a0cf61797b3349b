#include "lib/dataset/writer.hpp"

#include <cassert>
#include <mutex>

#include "formats/base/error.hpp"
#include "formats/dataset/flat.hpp"
#include "lib/dataset/names.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {

void PackedBatch::clear() {
  bytes.recycle();
  sequence_ends.clear();
  document_ends.clear();
  discards_open_document = false;
}

size_t PackedBatch::closed_bytes() const {
  return closed_sequences() > 0 ? sequence_ends[closed_sequences() - 1] : 0;
}

void PackedBatch::cut_open_document() {
  if (document_ends.empty()) discards_open_document = true;
  bytes.resize(closed_bytes());
  sequence_ends.resize(closed_sequences());
}

void PackedBatch::seal() {
  assert(std::is_sorted(sequence_ends.begin(), sequence_ends.end()));
  assert(sequence_ends.empty() || sequence_ends.back() <= bytes.size());
  assert(closed_sequences() <= sequence_ends.size());
  closed = Checksum::of(view(bytes).substr(0, closed_bytes()));
  open = Checksum::of(view(bytes).substr(closed_bytes()));

  // Without an early exit, the loop is vectorized.
  uint32_t is_other_than_one = 0;
  for (size_t i = 1; i < document_ends.size(); ++i)
    is_other_than_one |= (document_ends[i] - document_ends[i - 1]) ^ 1;
  has_simple_documents = is_other_than_one == 0 && !document_ends.empty() && document_ends[0] > 0;
}

void PackedBatch::transfer(Transfer& transfer) {
  transfer.array(bytes);
  transfer.array(sequence_ends);
  transfer.array(document_ends);
  transfer.value(discards_open_document);
  transfer.value(has_simple_documents);
  transfer.value(closed);
  transfer.value(open);
}

void DatasetShape::check() const {
  if (ids_per_file > 0 && has_index(format))
    throw UsageError("--max-tokens-per-file is for the flat formats and those that are folders");
  if (ids_per_file > INT32_MAX && format == DatasetFormat::kLlmc)
    throw UsageError("--max-tokens-per-file: an llmc file holds at most {} ids", INT32_MAX);
}

void DatasetShape::describe(Json& options) const {
  options.set("format", name_of(format));
  options.set("dtype", name_of(type));
  if (ids_per_file > 0 || !options["max_tokens_per_file"].is_null())
    options.set("max_tokens_per_file", ids_per_file);
}

DatasetWriter::DatasetWriter(Publisher& publisher, std::string stem, DatasetShape shape)
    : publisher_(publisher),
      stem_(std::move(stem)),
      shape_(shape),
      id_size_(size_of(shape.type)),
      header_size_(header_size(shape.format)),
      data_(publisher.open(stem_ + extension_of(shape.format), shape.ids_per_file > 0
                                                                   ? Publisher::Role::kScratch
                                                                   : Publisher::Role::kData)) {
  assert(shape.ids_per_file == 0 || !has_index(shape.format));
  if (has_index(shape.format)) index_.emplace(publisher, stem_, shape.format, shape.type);
}

void DatasetWriter::place(PackedBatch& batch) {
  assert(batch.closed.size + batch.open.size == batch.bytes.size() && "it is sealed");
  if (batch.discards_open_document) discard_open_document();
  batch.offset = written_.size;
  batch.discards_before = discards_.size();
  if (index_) add_to_index(batch);
  written_.append(batch.closed);
  if (!batch.document_ends.empty()) closed_ = written_;
  written_.append(batch.open);
  if (on_progress) on_progress(written_.size);
  // A header that cannot hold the count should stop the job now, and not at its end.
  if (shape_.format == DatasetFormat::kLlmc && shape_.ids_per_file == 0)
    flat_header(shape_.format, shape_.type, ids());
}

void DatasetWriter::add_to_index(const PackedBatch& batch) {
  const std::span<const uint64_t> sequence_ends = batch.sequence_ends;
  const std::span<const uint32_t> document_ends = batch.document_ends;
  size_t added = 0;
  const auto add_sequences_until = [&](size_t until) {
    for (; added < until; ++added) end_sequence_at(batch.offset + sequence_ends[added]);
  };
  if (batch.has_simple_documents) {
    // The first document may have begun earlier. The others go in bulk, from where it ends.
    add_sequences_until(document_ends.front());
    index_->end_document();
    index_->add_documents(sequence_ends.subspan(added - 1, document_ends.size()));
    added = document_ends.back();
    sequence_start_ = batch.offset + batch.closed.size;
  } else {
    for (const uint32_t end : document_ends) {
      add_sequences_until(end);
      index_->end_document();
    }
  }
  add_sequences_until(sequence_ends.size());
}

inline void DatasetWriter::end_sequence_at(uint64_t end) {
  const int id_bits = std::countr_zero(id_size_);  // A shift, in place of a division.
  index_->add_sequence((end - sequence_start_) >> id_bits);
  sequence_start_ = end;
}

void DatasetWriter::write(const PackedBatch& batch) {
  const std::shared_lock lock(writing_);
  std::string_view bytes = view(batch.bytes);
  // If its last document has been discarded since, later batches own that room.
  if (batch.discards_before < discards_.size()) {
    const uint64_t limit = discards_[batch.discards_before];
    if (limit <= batch.offset) return;
    bytes = bytes.substr(0, limit - batch.offset);
  }
  data_.write_among_others(header_size_ + batch.offset, bytes);
}

void DatasetWriter::discard_open_document() {
  if (written_.size > closed_.size) {
    const std::unique_lock lock(writing_);
    discards_.push_back(closed_.size);
  }
  written_ = closed_;
  sequence_start_ = closed_.size;
  if (index_) index_->discard_open_document();
}

Json DatasetWriter::save() {
  assert(written_.size == closed_.size && "no document is open");
  return Json::Object{{"data", written_.to_json()}, {"index", index_ ? index_->save() : Json()}};
}

void DatasetWriter::restore(const Json& state) {
  written_ = Checksum::from_json(state.at("data"));
  closed_ = written_;
  written_.check(data_, header_size_);
  sequence_start_ = written_.size;
  if (index_) index_->restore(state.at("index"));
}

void DatasetWriter::append(const File& file, uint64_t offset, uint64_t size,
                           std::optional<uint32_t> crc32) {
  constexpr uint64_t kStep = uint64_t{256} << 20;
  const auto copy = [&] {
    for (uint64_t at = 0; at < size; at += kStep) {
      if (on_progress) on_progress(written_.size + at);
      data_.copy_at(header_size_ + written_.size + at, file, offset + at,
                    std::min(kStep, size - at));
    }
  };
  const auto sum = [&] { crc32 = Checksum::of(file, offset, size).crc32; };
  if (crc32) {
    copy();
  } else {
    in_parallel(2, [&](size_t task) { task == 0 ? copy() : sum(); });
  }
  written_.append(Checksum{*crc32, size});
}

void DatasetWriter::finish(std::vector<Manifest::Output>& outputs) {
  if (shape_.ids_per_file > 0) return write_numbered_files(outputs);
  const std::string header = flat_header(shape_.format, shape_.type, ids());
  if (!header.empty()) data_.write_at(0, header);
  Checksum data = Checksum::of(header);
  data.append(written_);
  data_.truncate(data.size);
  outputs.push_back({stem_ + extension_of(shape_.format), data.size, data.crc32});
  if (!index_) return;
  const Checksum index = index_->finish();
  outputs.push_back({stem_ + ".idx", index.size, index.crc32});
}

/// Publishes `size` bytes of the ids as one file, and adds them to `all`.
Manifest::Output DatasetWriter::write_numbered_file(uint64_t number, uint64_t offset, uint64_t size,
                                                    Checksum& all) {
  const std::string suffix = stem_ + numbered_suffix(number, shape_.format);
  OutputFile& file = publisher_.create(suffix, Publisher::Role::kData);
  const std::string header = flat_header(shape_.format, shape_.type, size / id_size_);
  file.write_at(0, header);
  Checksum own = Checksum::of(header);
  read_in_blocks(data_, header_size_ + offset, size, [&](std::string_view ids) {
    file.write_at(own.size, ids);
    own.append(ids);
    all.append(ids);
  });
  publisher_.close_file(file);
  return {suffix, own.size, own.crc32};
}

void DatasetWriter::write_numbered_files(std::vector<Manifest::Output>& outputs) {
  const uint64_t file_size = shape_.ids_per_file * id_size_;
  // A dataset without ids still has one.
  const uint64_t files = std::max<uint64_t>(1, (written_.size + file_size - 1) / file_size);
  Checksum all;
  for (uint64_t number = 0; number < files; ++number) {
    const uint64_t offset = number * file_size;
    const uint64_t size = std::min(file_size, written_.size - offset);
    outputs.push_back(write_numbered_file(number, offset, size, all));
  }
  if (all != written_)
    throw Error("{}: the ids do not have the checksum that they should; an input is damaged",
                publisher_.prefix());
}

}  // namespace tokmill
