#include "lib/dataset/document_scanner.hpp"

#include <numeric>

#include "formats/base/error.hpp"

namespace tokmill {

namespace {

uint64_t read_entry(const File& index, uint64_t array_at, uint64_t number) {
  char bytes[sizeof(uint64_t)];
  index.read_at(array_at + number * sizeof bytes, bytes);
  return load<uint64_t>(bytes);
}

}  // namespace

DocumentExtent find_start(const DatasetReader& dataset, uint64_t document) {
  const IndexLayout& layout = dataset.layout();
  assert(document <= layout.documents);
  if (document == 0) return {};
  const uint64_t sequence = layout.format == DatasetFormat::kMegatron
                                ? read_entry(dataset.index(), layout.documents_at(), document)
                                : document;
  if (sequence >= layout.sequences) return {layout.sequences, 0, dataset.data_size()};
  return {sequence, 0,
          read_entry(dataset.index(), layout.offsets_at(), sequence) * layout.offset_unit()};
}

DocumentExtent find_document(const DatasetReader& dataset, uint64_t document) {
  DocumentExtent extent;
  DocumentScanner(dataset, {document, document + 1}).next(extent);
  return extent;
}

uint64_t find_document_after(const DatasetReader& dataset, uint64_t offset) {
  DocumentRange range{0, dataset.layout().documents};
  while (range.begin < range.end) {
    const uint64_t middle = std::midpoint(range.begin, range.end);
    if (find_start(dataset, middle).offset > offset) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

Buffer<char> read_document(const DatasetReader& dataset, uint64_t document) {
  const DocumentExtent extent = find_document(dataset, document);
  Buffer<char> bytes;
  dataset.append_bytes(extent.offset, extent.size, bytes);
  return bytes;
}

DocumentScanner::DocumentScanner(const DatasetReader& dataset, DocumentRange range)
    : DocumentScanner(dataset, range, find_start(dataset, range.begin)) {}

DocumentScanner::DocumentScanner(const DatasetReader& dataset, DocumentRange range,
                                 DocumentExtent start)
    : dataset_(dataset),
      layout_(dataset.layout()),
      lengths_(dataset.index(), layout_.lengths_at(), layout_.length_size(), start.first_sequence,
               layout_.sequences, range.end - range.begin),
      offsets_(dataset.index(), layout_.offsets_at(), 8, start.first_sequence, layout_.sequences,
               range.end - range.begin),
      documents_(dataset.index(), layout_.documents_at(), 8, range.begin, layout_.documents + 1,
                 range.end - range.begin),
      end_(range.end),
      document_(range.begin),
      sequence_(start.first_sequence),
      offset_(start.offset) {
  assert(range.begin <= range.end && range.end <= layout_.documents);
  if (layout_.format != DatasetFormat::kMegatron) return;
  if (const auto first = documents_.next<int64_t>(); first != 0 && range.begin == 0)
    throw Error("{}: the document array starts at {}, not at 0", dataset.index().name(), first);
}

void DocumentScanner::Cursor::refill() {
  block_.resize(std::min<uint64_t>(end_ - begin_, block_size_));
  file_.read_at(begin_, block_);
  begin_ += block_.size();
  at_ = 0;
}

void DocumentScanner::fail_document(uint64_t end) const {
  throw Error(
      "{}: entry {} of the document array is {}, but must be from {} to {}; was it merged by a "
      "faulty script?",
      dataset_.index().name(), document_ + 1, int64_t(end), sequence_, layout_.sequences);
}

void DocumentScanner::fail_sequence(int64_t length, uint64_t offset) const {
  const std::string& name = dataset_.index().name();
  if (uint64_t(length) > INT32_MAX)
    throw Error("{}: sequence {} has the length {}", name, sequence_, length);
  const bool wrapped = offset_ > INT32_MAX && uint32_t(offset) == uint32_t(offset_);
  throw Error("{}: sequence {} has the offset {}, but the lengths before it add up to {} bytes{}",
              name, sequence_, int64_t(offset), offset_,
              wrapped ? "; the offsets wrapped at 32 bits in the tool that wrote them" : "");
}

void DocumentScanner::check_end() {
  if (end_ < layout_.documents && sequence_ < layout_.sequences) {
    read_sequence();
    return;
  }
  if (sequence_ != layout_.sequences) {
    throw Error("{}: the document array ends at {}, but there are {} sequences",
                dataset_.index().name(), sequence_, layout_.sequences);
  }
  if (offset_ != dataset_.data_size()) dataset_.fail_size(offset_);
}

}  // namespace tokmill
