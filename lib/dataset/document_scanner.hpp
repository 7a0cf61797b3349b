#pragma once

#include <cassert>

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

/// By their numbers, from `begin` to before `end`.
struct DocumentRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Where the index says that a document begins, which may be one past the last. The extent has no
/// size. Whatever the index holds, its sequence is at most the number of sequences.
DocumentExtent find_start(const DatasetReader& dataset, uint64_t document);

/// Throws an Error if the index is not sound there.
DocumentExtent find_document(const DatasetReader& dataset, uint64_t document);
/// The first document that begins after this byte of the data, or the number of documents.
uint64_t find_document_after(const DatasetReader& dataset, uint64_t offset);
/// All its bytes.
Buffer<char> read_document(const DatasetReader& dataset, uint64_t document);

/// Goes through some of a dataset's documents in order, and throws an Error at the first thing in
/// the index that a sound one would not have.
class DocumentScanner {
 public:
  /// It trusts the index on where they begin, since the scanner of the range before checks that.
  DocumentScanner(const DatasetReader& dataset, DocumentRange range);

  /// Calls `on_sequence(length)` for each sequence of the next document. False at the end, once
  /// it has checked that the next document, or the end of the data, follows right after.
  template <typename OnSequence>
  bool next(DocumentExtent& document, OnSequence&& on_sequence) {
    if (document_ == end_) {
      check_end();
      return false;
    }
    const uint64_t end =
        layout_.format == DatasetFormat::kMegatron ? documents_.next<uint64_t>() : sequence_ + 1;
    if (end < sequence_ || end > layout_.sequences) [[unlikely]]
      fail_document(end);
    document = {sequence_, end - sequence_, offset_};
    for (; sequence_ < end; ++sequence_) {
      const uint32_t length = read_sequence();
      offset_ += uint64_t{length} * id_size_;
      on_sequence(length);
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
    /// It is at entry `first` of `count`, and will be asked for about `expected` ones.
    Cursor(const File& file, uint64_t array_at, size_t entry_size, uint64_t first, uint64_t count,
           uint64_t expected)
        : file_(file),
          begin_(array_at + first * entry_size),
          end_(array_at + count * entry_size),
          block_size_(std::clamp<uint64_t>(expected + 1, 256, 8192) * entry_size) {}

    template <typename T>
    T next() {
      if (at_ == block_.size()) [[unlikely]]
        refill();
      assert(at_ + sizeof(T) <= block_.size());
      const T value = load<T>(&block_[at_]);
      at_ += sizeof(T);
      return value;
    }

   private:
    void refill();

    const File& file_;
    uint64_t begin_;
    uint64_t end_;
    size_t block_size_;
    Buffer<char> block_;
    size_t at_ = 0;
  };

  uint32_t read_sequence() {
    const int64_t length = is_lazy_ ? lengths_.next<int64_t>() : lengths_.next<int32_t>();
    const uint64_t offset = offsets_.next<uint64_t>() * offset_unit_;
    if (uint64_t(length) > INT32_MAX || offset != offset_) [[unlikely]]
      fail_sequence(length, offset);
    return uint32_t(length);
  }

  [[noreturn]] void fail_document(uint64_t end) const;
  [[noreturn]] void fail_sequence(int64_t length, uint64_t offset) const;
  DocumentScanner(const DatasetReader& dataset, DocumentRange range, DocumentExtent start);

  void check_end();

  const DatasetReader& dataset_;
  IndexLayout layout_;
  bool is_lazy_ = layout_.format == DatasetFormat::kLazy;
  size_t id_size_ = size_of(layout_.type);
  size_t offset_unit_ = layout_.offset_unit();
  Cursor lengths_;
  Cursor offsets_;
  Cursor documents_;
  uint64_t end_;
  uint64_t document_;
  uint64_t sequence_;
  uint64_t offset_;
};

}  // namespace tokmill
