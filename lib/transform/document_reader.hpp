#pragma once

#include "lib/dataset/document_scanner.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/writer.hpp"
#include "lib/pipeline/run_options.hpp"

namespace tokmill {

/// Reads one layer's documents in order, of any size, and checks its data against the manifest.
class DocumentReader {
 public:
  /// A larger document is not held, but read again in pieces when it is needed.
  static constexpr size_t kMostHeld = size_t{64} << 10;

  DocumentReader(StoredDataset layer, const RunOptions& run);

  /// False at the end.
  bool next();
  const DocumentExtent& extent() const { return extent_; }
  bool is_held() const { return extent_.size <= kMostHeld && extent_.sequences <= kMostHeld; }
  /// Of a document that is held.
  std::span<const uint32_t> lengths() const { return lengths_; }
  std::string_view bytes() const { return bytes_; }
  /// Of its ids alone, the same on every machine.
  uint64_t hash(uint64_t seed);

  void copy_to(DatasetWriter& writer);
  /// These take any part of the dataset.
  void copy_to(DatasetWriter& writer, const DocumentExtent& extent);
  void copy_to(DatasetWriter& writer, uint64_t offset, uint64_t size);

 private:
  template <typename Visit>
  void for_each_piece(uint64_t offset, uint64_t size, Visit visit);

  StoredDataset layer_;
  const RunOptions& run_;
  DatasetReader reader_;
  DocumentScanner scanner_;
  DocumentExtent extent_;
  std::vector<uint32_t> lengths_;
  std::string_view bytes_;
};

}  // namespace tokmill
