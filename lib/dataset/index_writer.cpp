#include "lib/dataset/index_writer.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// Appends 64-bit values to what a file holds, and keeps the checksum of it all.
class ValueWriter {
 public:
  ValueWriter(OutputFile& file, Checksum written) : file_(file), written_(written) {}

  void add(uint64_t value) {
    values_.push_back(value);
    if (values_.size() == size_t{1} << 15) flush();
  }

  Checksum flush() {
    file_.write_at(written_.size, bytes_of(values_));
    written_.append(bytes_of(values_));
    values_.clear();
    return written_;
  }

 private:
  OutputFile& file_;
  Checksum written_;
  Buffer<uint64_t> values_;
};

}  // namespace

IndexWriter::IndexWriter(Publisher& publisher, const std::string& stem, DatasetFormat format,
                         IdType type, uint32_t longest_sequence)
    : layout_{format, type},
      longest_sequence_(longest_sequence),
      file_(publisher.open(stem + ".idx", Publisher::Role::kIndex)),
      scratch_(publisher.open(stem + ".documents", Publisher::Role::kScratch)),
      lengths_(format == DatasetFormat::kLazy ? scratch_ : file_, layout_.lengths_at()),
      runs_(scratch_, 0) {}

uint64_t IndexWriter::add_whole_sequences(uint64_t length) {
  if (layout_.format != DatasetFormat::kMegatron) {
    throw Error("a document of {} ids is too long for a fairseq index; cut it with --max-length",
                length);
  }
  for (; length > longest_sequence_; length -= longest_sequence_)
    lengths_.push_back(longest_sequence_);
  return length;
}

Json IndexWriter::save() {
  return Json::Object{{"lengths", lengths_.save().to_json()},
                      {"runs", runs_.save().to_json()},
                      {"documents", layout_.documents},
                      {"run_documents", run_.documents},
                      {"run_sequences", run_.sequences}};
}

void IndexWriter::restore(const Json& state) {
  lengths_.restore(Checksum::from_json(state.at("lengths")));
  runs_.restore(Checksum::from_json(state.at("runs")));
  layout_.sequences = lengths_.size();
  layout_.documents = state.at("documents").count();
  run_ = {state.at("run_documents").count(), state.at("run_sequences").count()};
}

Checksum IndexWriter::finish() {
  if (finished_) return *finished_;
  const std::string header = layout_.header();
  file_.write_at(0, header);
  Checksum head = Checksum::of(header);
  const bool lazy = layout_.format == DatasetFormat::kLazy;
  const auto for_each_length = [&](auto visit) {
    lengths_.for_each_chunk(
        [&](std::span<const uint32_t> chunk) { std::for_each(chunk.begin(), chunk.end(), visit); });
  };
  if (!lazy) {
    lengths_.for_each_chunk([&](std::span<const uint32_t> chunk) { head.append(bytes_of(chunk)); });
    lengths_.flush();
  }

  ValueWriter out(file_, head);
  // A lazy index first says where each sequence's dimensions start. Each has just one.
  for (uint64_t i = 0; lazy && i <= layout_.sequences; ++i) out.add(i);
  const size_t step = size_of(layout_.type) / layout_.offset_unit();
  uint64_t offset = 0;
  for_each_length([&](uint32_t length) { out.add(std::exchange(offset, offset + length * step)); });
  if (lazy) {
    out.add(offset);
    for_each_length([&](uint32_t length) { out.add(length); });
  } else if (layout_.format == DatasetFormat::kMegatron) {
    uint64_t sequence = 0;
    out.add(sequence);
    runs_.push_back(run_);
    runs_.for_each_chunk([&](std::span<const Run> runs) {
      for (const Run run : runs) {
        for (uint64_t i = 0; i < run.documents; ++i) out.add(sequence += run.sequences);
      }
    });
  }
  file_.truncate(layout_.file_size());
  return finished_.emplace(out.flush());
}

}  // namespace tokmill
