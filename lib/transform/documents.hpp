#pragma once

#include "lib/dataset/document_scanner.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/pipeline/run_options.hpp"
#include "lib/train/word_counter.hpp"
#include "lib/transform/new_dataset.hpp"

/// What the commands that move whole documents share.
namespace tokmill {

struct TransformOptions {
  std::string source;
  std::string prefix;
  MemoryBudget memory;
};

/// A string if it is too large for a JSON number here.
inline Json describe_seed(uint64_t seed) {
  return seed > INT64_MAX ? Json(std::to_string(seed)) : Json(seed);
}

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

/// Sorts records by their keys, within a budget.
class RecordSorter {
 public:
  explicit RecordSorter(const MemoryBudget& budget);

  /// Of records with one key, the earlier comes first.
  void add(uint64_t key, std::initializer_list<std::string_view> parts);
  void drain(const std::function<void(uint64_t key, std::string_view record)>& visit);

 private:
  WordCounter words_;  // Each is a record, after its key and its number.
  WordCounter::Tally& tally_;
  uint64_t added_ = 0;
  std::string word_;
};

}  // namespace tokmill
