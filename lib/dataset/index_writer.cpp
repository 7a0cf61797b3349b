#include "lib/dataset/index_writer.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

IndexWriter::IndexWriter(Publisher& publisher, const std::string& stem, IndexFormat format,
                         IdType type, uint32_t longest_sequence)
    : layout_{format, type},
      longest_sequence_(longest_sequence),
      file_(publisher.create(stem + ".idx", Publisher::Role::kIndex)),
      lengths_(file_, layout_.lengths_at()),
      runs_(publisher.create(stem + ".documents", Publisher::Role::kScratch), 0) {}

uint64_t IndexWriter::add_whole_sequences(uint64_t length) {
  if (layout_.format == IndexFormat::kFairseq) {
    throw Error("a document of {} ids is too long for a fairseq index; cut it with --max-length",
                length);
  }
  for (; length > longest_sequence_; length -= longest_sequence_)
    lengths_.push_back(longest_sequence_);
  return length;
}

Checksum IndexWriter::finish() {
  const std::string header = layout_.header();
  file_.write_at(0, header);
  Checksum head = Checksum::of(header);

  Checksum tail;
  Buffer<uint64_t> values;
  const auto write_values = [&] {
    file_.write_at(layout_.offsets_at() + tail.size, bytes_of(values));
    tail.append(bytes_of(values));
    values.clear();
  };
  const size_t id_size = size_of(layout_.type);
  uint64_t offset = 0;
  lengths_.for_each_chunk([&](std::span<const uint32_t> lengths) {
    head.append(bytes_of(lengths));
    uint64_t* to = values.room_for(lengths.size());
    for (const uint32_t length : lengths) *to++ = std::exchange(offset, offset + length * id_size);
    values.set_end(to);
    write_values();
  });
  lengths_.flush();

  if (layout_.format == IndexFormat::kMegatron) {
    uint64_t sequence = 0;
    values.push_back(sequence);
    runs_.push_back(run_);
    runs_.for_each_chunk([&](std::span<const Run> runs) {
      for (const Run run : runs) {
        for (uint64_t i = 0; i < run.documents; ++i) {
          values.push_back(sequence += run.sequences);
          if (values.size() == size_t{1} << 15) write_values();
        }
      }
    });
    write_values();
  }
  file_.truncate(layout_.file_size());
  head.append(tail);
  return head;
}

}  // namespace tokmill
