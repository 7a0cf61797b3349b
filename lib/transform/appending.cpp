#include "lib/transform/appending.hpp"

#include "formats/base/error.hpp"
#include "formats/dataset/ids.hpp"
#include "lib/dataset/range_dealer.hpp"
#include "lib/io/turns.hpp"

namespace tokmill {
namespace {

/// The `stored` ids are at `offset` in the file.
void convert_ids(std::string_view stored, const IndexLayout& from, const IndexLayout& to,
                 const File& file, uint64_t offset, Buffer<char>& converted) {
  const size_t from_size = size_of(from.type);
  const uint64_t end = highest_value(to.type) - uint64_t(to.id_bias()) + 1;
  int64_t few[1024];
  for (size_t at = 0; at < stored.size(); at += std::size(few) * from_size) {
    const std::span<int64_t> ids(few, std::min(std::size(few), (stored.size() - at) / from_size));
    load_ids(stored.substr(at, ids.size() * from_size), from, ids);
    if (const int64_t* bad = find_id_beyond(ids, end)) {
      throw Error("{}: the id {} at byte {} does not fit {}", file.name(), *bad,
                  offset + at + size_t(bad - few) * from_size, name_of(to.type));
    }
    const size_t size = ids.size() * size_of(to.type);
    store_ids(ids, to, converted.room_for(size));
    converted.resize(converted.size() + size);
  }
}

void append_converted(const StoredDataset& source, const StoredDataset::Part& part,
                      DatasetWriter& writer, unsigned threads) {
  constexpr uint64_t kBlock = uint64_t{256} << 10;
  const IndexLayout to{writer.shape().format, writer.shape().type};
  const File file(part.path);
  const uint64_t blocks = (part.size + kBlock - 1) / kBlock;
  Checksum whole;
  take_turns(unsigned(std::min<uint64_t>(threads, part.size / kBlock + 1)), [&](Seat& seat) {
    Buffer<char> stored;
    PackedBatch batch;
    while (seat.take_one_of(blocks)) {
      const uint64_t at = seat.task() * kBlock;
      stored.resize(std::min(kBlock, part.size - at));
      file.read_at(part.offset + at, stored);
      const Checksum sum = Checksum::of(view(stored));
      batch.clear();
      convert_ids(view(stored), source.layout, to, file, part.offset + at, batch.bytes);
      batch.seal();
      seat.wait();
      whole.append(sum);
      writer.place(batch);
      seat.pass();
      writer.write(batch);
    }
  });
  check_sum(part, whole);
}

/// Returns whether each document is one sequence. If so, `ends` has where they begin and end.
bool list_ends(DocumentScanner scanner, Buffer<uint64_t>& ends) {
  ends.clear();
  ends.push_back(0);
  for (DocumentExtent document; scanner.next(document);) {
    if (document.sequences != 1) return false;
    ends.push_back(ends.back() + document.size);
  }
  return true;
}

}  // namespace

void append_ids(const StoredDataset& source, DatasetWriter& writer, unsigned threads) {
  source.check_index_sum(threads);
  const IndexLayout to{writer.shape().format, writer.shape().type};
  for (const StoredDataset::Part& part : source.parts) {
    if (source.layout.type == to.type && source.layout.id_bias() == to.id_bias()) {
      writer.append(File(part.path), part.offset, part.size, part.crc32);
    } else {
      append_converted(source, part, writer, threads);
    }
  }
}

void append_index(const StoredDataset& source, IndexWriter* index, unsigned threads) {
  if (!has_index(source.layout.format)) return;
  const DatasetReader reader(source.prefix);
  if (index == nullptr) return check_index(reader, threads);
  const size_t from_size = size_of(source.layout.type);
  const size_t to_size = size_of(index->layout().type);
  RangeDealer dealer({&reader, 1}, false);
  take_turns(threads, [&](Seat& seat) {
    RangeDealer::Dealt dealt;
    Buffer<uint64_t> ends;
    while (seat.take([&] { return dealer.next(dealt); })) {
      if (list_ends({reader, dealt.range}, ends)) {
        for (uint64_t& end : ends) end = (end >> std::countr_zero(from_size)) * to_size;
        seat.wait();
        index->add_documents(ends);
        continue;
      }
      seat.wait();
      DocumentScanner scanner(reader, dealt.range);
      const auto add = [&](uint32_t length) { index->add_sequence(length); };
      for (DocumentExtent document; scanner.next(document, add);) index->end_document();
    }
  });
}

void append_empty_sequences(const StoredDataset& source, IndexWriter& index) {
  const DatasetReader reader(source.prefix);
  DocumentScanner scanner(reader, {0, reader.layout().documents});
  const auto add = [&](uint32_t /*length*/) { index.add_sequence(0); };
  for (DocumentExtent document; scanner.next(document, add);) index.end_document();
}

}  // namespace tokmill
