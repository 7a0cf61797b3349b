#include "lib/encode/earlier_dataset.hpp"

#include "lib/dataset/range_dealer.hpp"
#include "lib/dataset/turn_writer.hpp"

namespace tokmill {

EarlierDataset::EarlierDataset(const std::string& prefix, unsigned threads)
    : stored_(prefix), threads_(threads) {
  if (!stored_.manifest) throw Error("its manifest is gone");
  table_ = InputTable::from_json(stored_.manifest->by_input);
  check_sums(*stored_.manifest);
  if (has_index(stored_.layout.format)) {
    for (const Layer& layer : stored_.layers) layers_.emplace_back(stored_.open(layer).prefix);
  }
  find_starts();
  find_error_lines();
}

/// What is copied gets new checksums, which would hide any damage for good.
void EarlierDataset::check_sums(const Manifest& manifest) const {
  for (const Manifest::Output& output : manifest.outputs) {
    const std::string path = stored_.prefix + output.suffix;
    if (Checksum::of(File(path), threads_) != Checksum{output.crc32, output.size})
      throw Error("{} has been changed", path);
  }
}

void EarlierDataset::find_starts() {
  const bool has_documents = stored_.layout.format == DatasetFormat::kMegatron;
  const size_t documents = table_.column(has_documents ? "documents" : "sequences");
  const size_t ids = table_.column("tokens");
  const size_t skipped = table_.column("skipped_records");
  const size_t repaired = table_.column("repaired_records");
  for (const auto& [key, values] : table_.rows) {
    rows_.emplace(key, starts_.size() - 1);
    const Start last = starts_.back();
    starts_.push_back({last.documents + values[documents], last.ids + values[ids],
                       last.bad_records + values[skipped] + values[repaired]});
    if (starts_.back().documents < last.documents || starts_.back().ids < last.ids)
      throw Error("its table of inputs is malformed");
  }
  const bool fits_index = layers_.empty() || starts_.back().documents == stored_.layout.documents;
  if (!fits_index || starts_.back().ids != stored_.ids())
    throw Error("its table of inputs does not fit its files");
}

void EarlierDataset::find_error_lines() {
  uint64_t lines = 0;
  uint64_t offset = 0;
  const auto note_starts = [&] {
    while (error_offsets_.size() < starts_.size() &&
           starts_[error_offsets_.size()].bad_records == lines)
      error_offsets_.push_back(offset);
  };
  note_starts();
  if (starts_.back().bad_records == 0) return;
  const File log(errors_path());
  read_in_blocks(log, 0, log.status().size, [&](std::string_view bytes) {
    for (const char byte : bytes) {
      ++offset;
      if (byte != '\n') continue;
      ++lines;
      note_starts();
    }
  });
  if (lines != starts_.back().bad_records || error_offsets_.size() != starts_.size())
    throw Error("{} has been changed", errors_path());
}

const InputTable::Row& EarlierDataset::copy(const std::string& key, const Outputs& to) {
  const size_t row = rows_.at(key);
  if (row != end_waiting_) {
    flush(to);
    first_waiting_ = row;
  }
  end_waiting_ = row + 1;
  return table_.rows[row];
}

void EarlierDataset::flush(const Outputs& to) {
  if (first_waiting_ == end_waiting_) return;
  const Start begin = starts_[first_waiting_];
  const Start end = starts_[end_waiting_];
  if (layers_.empty()) {
    copy_flat_ids(begin, end, *to.layers.front());
  } else if (begin.documents < end.documents) {
    copy_documents(begin, end, to);
  }
  if (begin.bad_records < end.bad_records) {
    const File log(errors_path());
    const uint64_t offset = error_offsets_[first_waiting_];
    read_in_blocks(log, offset, error_offsets_[end_waiting_] - offset,
                   [&](std::string_view lines) { to.errors->add_lines(lines); });
  }
  first_waiting_ = end_waiting_;
}

void EarlierDataset::copy_documents(Start begin, Start end, const Outputs& to) const {
  constexpr uint64_t kIdsForThread = uint64_t{4} << 20;
  if (to.layers.size() != layers_.size())
    throw Error("{} lacks a layer; run this again with --force", stored_.prefix);
  RangeDealer dealer(layers_, true, {begin.documents, end.documents});
  const uint64_t threads = std::min<uint64_t>(threads_, (end.ids - begin.ids) / kIdsForThread + 1);
  take_turns(unsigned(threads), [&](Seat& seat) {
    std::vector<TurnWriter> writers;
    writers.reserve(to.layers.size());
    for (DatasetWriter* layer : to.layers) writers.emplace_back(*layer, seat);
    RangeDealer::Dealt dealt;
    while (seat.take([&] { return dealer.next(dealt); })) {
      for (size_t i = 0; i < layers_.size(); ++i) {
        DocumentScanner scanner(layers_[i], dealt.range);
        for (DocumentExtent document; scanner.next(document);)
          writers[i].add_document(layers_[i], document);
      }
      TurnWriter::end_task(writers);
    }
  });
}

void EarlierDataset::copy_flat_ids(Start begin, Start end, DatasetWriter& to) const {
  const size_t id_size = size_of(stored_.layout.type);
  uint64_t before = 0;
  PackedBatch batch;
  const auto append = [&](std::string_view ids) {
    batch.clear();
    batch.bytes.append(ids);
    // As a document of its own, so that no later one can take it back.
    batch.sequence_ends.push_back(ids.size());
    batch.document_ends.push_back(1);
    batch.seal();
    to.place(batch);
    to.write(batch);
  };
  for (const StoredDataset::Part& part : stored_.parts) {
    const uint64_t first = std::max(begin.ids * id_size, before);
    const uint64_t last = std::min(end.ids * id_size, before + part.size);
    if (first < last) {
      const File file(part.path);
      read_in_blocks(file, part.offset + first - before, last - first, append);
    }
    before += part.size;
  }
}

}  // namespace tokmill
