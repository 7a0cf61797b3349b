#pragma once

#include <span>

#include "lib/dataset/document_scanner.hpp"

namespace tokmill {

/// Cuts a dataset into ranges of documents that are each about the same work. It only samples the
/// index, and leaves checking it to those who scan the ranges.
class RangeDealer {
 public:
  /// What a range's ids and its part of the index may take in memory.
  static constexpr uint64_t kMostBytes = uint64_t{1} << 20;

  struct Dealt {
    DocumentRange range;
    bool is_oversized = false;  ///< Then it is one document.
  };

  /// The layers have the same documents, and must outlive it.
  RangeDealer(std::span<const DatasetReader> layers, bool counts_ids)
      : RangeDealer(layers, counts_ids, {0, layers.front().layout().documents}) {}
  RangeDealer(std::span<const DatasetReader> layers, bool counts_ids, DocumentRange range)
      : layers_(layers), counts_ids_(counts_ids), next_(range.begin), end_(range.end) {}

  /// False at the end. A dataset without documents has one range too.
  bool next(Dealt& dealt);

 private:
  uint64_t bytes_before(uint64_t document) const;

  std::span<const DatasetReader> layers_;
  bool counts_ids_;
  uint64_t next_;
  uint64_t end_;
  uint64_t last_count_ = 1024;
  bool has_ended_ = false;
};

/// Throws an Error at the first thing in the index that a sound one would not have.
void check_index(const DatasetReader& dataset, unsigned threads);

}  // namespace tokmill
