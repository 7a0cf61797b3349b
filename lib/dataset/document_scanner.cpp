#include "lib/dataset/document_scanner.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

DocumentScanner::DocumentScanner(const DatasetReader& dataset)
    : dataset_(dataset),
      layout_(dataset.layout()),
      lengths_(dataset.index(), layout_.lengths_at(), layout_.length_size() * layout_.sequences),
      offsets_(dataset.index(), layout_.offsets_at(), 8 * layout_.sequences),
      documents_(dataset.index(), layout_.documents_at(), 8 * (layout_.documents + 1)) {
  if (layout_.format != DatasetFormat::kMegatron) return;
  if (const auto first = documents_.next<int64_t>(); first != 0)
    throw Error("{}: the document array starts at {}, not at 0", dataset.index().name(), first);
}

void DocumentScanner::Cursor::refill() {
  chunk_.resize(std::min<uint64_t>(end_ - begin_, 64 << 10));
  file_.read_at(begin_, chunk_);
  begin_ += chunk_.size();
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

void DocumentScanner::check_end() const {
  if (sequence_ != layout_.sequences) {
    throw Error("{}: the document array ends at {}, but there are {} sequences",
                dataset_.index().name(), sequence_, layout_.sequences);
  }
  if (offset_ != dataset_.data_size()) dataset_.fail_size(offset_);
}

}  // namespace tokmill
