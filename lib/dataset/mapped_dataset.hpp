#pragma once

#include "formats/base/bytes.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/os/mapping.hpp"

namespace tokmill {

/// A dataset for random access. Opening it reads only the index's header, so each entry is checked
/// when it is used, and a damaged one gives an Error. Safe from several threads.
class MappedDataset {
 public:
  /// In ids, or for a document in sequences.
  struct Range {
    uint64_t begin;
    uint64_t end;
  };

  explicit MappedDataset(const std::string& prefix) : MappedDataset(DatasetReader(prefix)) {}

  const std::string& prefix() const { return prefix_; }
  const IndexLayout& layout() const { return layout_; }
  std::string_view index() const { return index_.bytes(); }
  std::string_view data() const { return data_.bytes(); }

  /// These throw std::out_of_range for a number that is.
  Range sequence(uint64_t number) const;
  Range document(uint64_t number) const;
  /// The ids of all its sequences.
  Range document_ids(uint64_t number) const;

  /// Fills `out` with the first ids of a sequence, and then with `padding`. Returns how many ids.
  size_t copy(uint64_t number, std::span<int64_t> out, int64_t padding) const;

 private:
  explicit MappedDataset(const DatasetReader& reader);

  std::string prefix_;
  IndexLayout layout_;
  Mapping index_;
  Mapping data_;
  const char* lengths_;
  const char* offsets_;
  int id_bits_;  // The logarithm of an id's size.
};

}  // namespace tokmill
