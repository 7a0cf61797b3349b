#pragma once

#include "lib/dataset/turn_writer.hpp"
#include "lib/sort/record_sorter.hpp"
#include "lib/transform/new_dataset.hpp"
#include "lib/transform/source_scan.hpp"

namespace tokmill {

/// Makes rows of *items*: documents, or parts of them, that are no longer than a row. An item is a
/// record of the sorter, whose key is its row and the number of its first id in the source.
struct RowLayout {
  const OpenSource& source;
  std::span<const Layer> layers;  ///< The source's. Each can be packed.
  uint64_t capacity;
  std::optional<uint64_t> pad_id;

  size_t value_size(size_t layer) const { return size_of(source.layer(layer).layout().type); }
  size_t id_size() const { return value_size(0); }

  /// For a stretch of the block's document, from `at` bytes into its ids.
  void add_item(const DocumentBlock& block, size_t index, uint64_t at, uint64_t size, uint64_t row,
                RecordSorter::Feeder& feeder, Buffer<char>& scratch) const;
};

/// Writes sorted items as rows, and in the output's last layer their boundaries. For one thread.
class RowWriter {
 public:
  /// How much of a row has been written.
  struct OpenRow {
    uint64_t length = 0;
    bool has_begun = false;
  };

  /// All writers share `carried`, for a row with more items than one batch has.
  RowWriter(const RowLayout& layout, NewDataset& output, OpenRow& carried, Seat& seat);

  void write(const RecordSorter::Batch& batch);

 private:
  void add(const RecordSorter::Record& item);
  void mark_boundary();
  void end_row();

  const RowLayout& layout_;
  std::vector<size_t> value_sizes_;    // By layer, like the next.
  std::vector<std::string> paddings_;  // Many values of it. Empty if rows stay short.
  OpenRow& carried_;
  Seat& seat_;
  std::vector<TurnWriter> writers_;
  OpenRow row_;
};

}  // namespace tokmill
