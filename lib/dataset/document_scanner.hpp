#pragma once

#include "formats/base/bytes.hpp"
#include "lib/dataset/reader.hpp"

namespace tokmill {

/// A document's place in a dataset.
struct DocumentExtent {
  uint64_t first_sequence = 0;
  uint64_t sequences = 0;
  uint64_t offset = 0;  ///< In bytes.
  uint64_t size = 0;
};

/// Goes through a dataset's documents in order, and throws an Error at the first thing in the index
/// that a sound one would not have.
class DocumentScanner {
 public:
  explicit DocumentScanner(const DatasetReader& dataset);

  /// Calls `on_sequence(length)` for each sequence of the next document. False at the end, once
  /// it has checked that the index accounts for all the data.
  template <typename OnSequence>
  bool next(DocumentExtent& document, OnSequence&& on_sequence) {
    if (document_ == layout_.documents) {
      check_end();
      return false;
    }
    const uint64_t end =
        layout_.format == DatasetFormat::kMegatron ? documents_.next<uint64_t>() : sequence_ + 1;
    if (end < sequence_ || end > layout_.sequences) [[unlikely]]
      fail_document(end);
    document = {sequence_, end - sequence_, offset_};
    for (; sequence_ < end; ++sequence_) {
      const int64_t length = is_lazy_ ? lengths_.next<int64_t>() : lengths_.next<int32_t>();
      const uint64_t offset = offsets_.next<uint64_t>() * offset_unit_;
      if (uint64_t(length) > INT32_MAX || offset != offset_) [[unlikely]]
        fail_sequence(length, offset);
      offset_ += uint64_t(length) * id_size_;
      on_sequence(uint32_t(length));
    }
    document.size = offset_ - document.offset;
    ++document_;
    return true;
  }

  bool next(DocumentExtent& document) {
    return next(document, [](uint32_t /*length*/) {});
  }

  void check_rest() {
    for (DocumentExtent document; next(document);) {
    }
  }

 private:
  /// Reads one of the index's arrays, and must not be asked for more than that has.
  class Cursor {
   public:
    Cursor(const File& file, uint64_t begin, uint64_t size)
        : file_(file), begin_(begin), end_(begin + size) {}

    template <typename T>
    T next() {
      if (at_ == chunk_.size()) [[unlikely]]
        refill();
      return load<T>(&chunk_[std::exchange(at_, at_ + sizeof(T))]);
    }

   private:
    void refill();

    const File& file_;
    uint64_t begin_;
    uint64_t end_;
    Buffer<char> chunk_;
    size_t at_ = 0;
  };

  [[noreturn]] void fail_document(uint64_t end) const;
  [[noreturn]] void fail_sequence(int64_t length, uint64_t offset) const;
  void check_end() const;

  const DatasetReader& dataset_;
  IndexLayout layout_;
  bool is_lazy_ = layout_.format == DatasetFormat::kLazy;
  size_t id_size_ = size_of(layout_.type);
  size_t offset_unit_ = layout_.offset_unit();
  Cursor lengths_;
  Cursor offsets_;
  Cursor documents_;
  uint64_t document_ = 0;
  uint64_t sequence_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace tokmill
