#include "lib/dataset/writer.hpp"

#include <mutex>

#include "formats/base/error.hpp"
#include "formats/dataset/flat.hpp"
#include "lib/io/parallel.hpp"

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
  uint32_t differences = 0;
  for (size_t i = 1; i < document_ends.size(); ++i)
    differences |= (document_ends[i] - document_ends[i - 1]) ^ 1;
  has_simple_documents = differences == 0 && !document_ends.empty() && document_ends[0] > 0;
}

void DatasetShape::check() const {
  if (ids_per_file > 0 && has_index(format))
    throw UsageError("--max-tokens-per-file is for the flat, npy and llmc formats");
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
  if (has_index(shape.format)) index_.emplace(publisher, stem_, shape.format, shape.type);
}

void DatasetWriter::place(PackedBatch& batch) {
  if (batch.discards_open_document) discard_open_document();
  batch.offset = written_.size;
  batch.discards_before = discards_.size();
  if (index_) add_to_index(batch);
  written_.append(batch.closed);
  if (!batch.document_ends.empty()) closed_ = written_;
  written_.append(batch.open);
  // A header that cannot hold the count should stop the job now, and not at its end.
  if (shape_.format == DatasetFormat::kLlmc && shape_.ids_per_file == 0)
    flat_header(shape_.format, shape_.type, ids());
}

void DatasetWriter::add_to_index(const PackedBatch& batch) {
  const int id_bits = std::countr_zero(id_size_);
  size_t sequence = 0;
  const auto end_sequences = [&](size_t until) {
    for (; sequence < until; ++sequence) {
      const uint64_t end = batch.offset + batch.sequence_ends[sequence];
      index_->add_sequence((end - std::exchange(sequence_start_, end)) >> id_bits);
    }
  };
  // The first document may have begun earlier, so it is never added in bulk.
  const std::span<const uint32_t> documents = batch.document_ends;
  for (const uint32_t until : batch.has_simple_documents ? documents.first(1) : documents) {
    end_sequences(until);
    index_->end_document();
  }
  if (batch.has_simple_documents) {
    index_->add_documents({&batch.sequence_ends[sequence - 1], documents.size()});
    sequence = documents.back();
    sequence_start_ = batch.offset + batch.closed.size;
  }
  end_sequences(batch.sequence_ends.size());
}

void DatasetWriter::write(const PackedBatch& batch) {
  const std::shared_lock lock(writing_);
  const bool cut_back = batch.discards_before < discards_.size();
  const uint64_t limit = cut_back ? discards_[batch.discards_before] : UINT64_MAX;
  if (batch.offset < limit)
    data_.write_among_others(header_size_ + batch.offset,
                             view(batch.bytes).substr(0, limit - batch.offset));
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
  return Json::Object{{"data", written_.to_json()}, {"index", index_ ? index_->save() : Json()}};
}

void DatasetWriter::restore(const Json& state) {
  written_ = closed_ = Checksum::from_json(state.at("data"));
  written_.check(data_, header_size_);
  sequence_start_ = written_.size;
  if (index_) index_->restore(state.at("index"));
}

void DatasetWriter::append(std::string_view bytes) {
  appended_.append(bytes);
  if (appended_.size() >= size_t{256} << 10) flush();
}

void DatasetWriter::flush() {
  data_.write_at(header_size_ + written_.size, view(appended_));
  written_.append(view(appended_));
  appended_.clear();
  if (on_progress) on_progress(written_.size);
}

void DatasetWriter::append(const File& file, uint64_t offset, uint64_t size,
                           std::optional<uint32_t> crc32) {
  constexpr uint64_t kStep = uint64_t{256} << 20;
  flush();
  in_parallel(crc32 ? 1 : 2, [&](size_t task) {
    if (task == 1) crc32 = Checksum::of(file, offset, size).crc32;
    for (uint64_t at = 0; task == 0 && at < size; at += kStep) {
      if (on_progress) on_progress(written_.size + at);
      data_.copy_at(header_size_ + written_.size + at, file, offset + at,
                    std::min(kStep, size - at));
    }
  });
  written_.append(Checksum{*crc32, size});
}

void DatasetWriter::add_document(std::span<const uint32_t> lengths, std::string_view bytes) {
  for (const uint32_t length : lengths) index_->add_sequence(length);
  index_->end_document();
  append(bytes);
}

void DatasetWriter::finish(std::vector<Manifest::Output>& outputs) {
  if (!appended_.empty()) flush();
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

void DatasetWriter::write_numbered_files(std::vector<Manifest::Output>& outputs) {
  Checksum all;
  for (uint64_t number = 0, at = 0; number == 0 || at < written_.size; ++number) {
    const std::string suffix =
        fmt::format("{}_{:06}{}", stem_, number, extension_of(shape_.format));
    const uint64_t end = std::min(written_.size, at + shape_.ids_per_file * id_size_);
    OutputFile& file = publisher_.create(suffix, Publisher::Role::kData);
    Checksum sum;
    const auto add = [&](std::string_view bytes) {
      file.write_at(sum.size, bytes);
      sum.append(bytes);
    };
    add(flat_header(shape_.format, shape_.type, (end - at) / id_size_));
    read_in_chunks(data_, header_size_ + at, end - at, [&](std::string_view ids) {
      add(ids);
      all.append(ids);
    });
    at = end;
    publisher_.close_last();
    outputs.push_back({suffix, sum.size, sum.crc32});
  }
  if (all != written_)
    throw Error("{}: the ids do not have the checksum that they should; an input is damaged",
                publisher_.prefix());
}

}  // namespace tokmill
