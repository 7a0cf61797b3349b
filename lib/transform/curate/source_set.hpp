#pragma once

#include "lib/transform/new_dataset.hpp"
#include "lib/transform/source_scan.hpp"

namespace tokmill {

/// How much some documents are.
struct Amount {
  uint64_t documents = 0;
  uint64_t tokens = 0;
};

/// Datasets whose documents may go into one. They are numbered through all, in order.
class SourceSet {
 public:
  struct Member {
    size_t source;
    uint64_t number;  ///< In that source.
  };

  /// Throws an Error if they are stored in different ways, or, unless it `forces`, were made with
  /// different tokenizers.
  SourceSet(std::vector<StoredDataset> datasets, bool forces, const RunOptions& run);

  std::span<const StoredDataset> datasets() const { return datasets_; }
  size_t size() const { return datasets_.size(); }
  /// Of a source's ids.
  const DatasetReader& reader(size_t source) const { return readers_[source]; }
  /// Those of a dataset made from them.
  std::span<const Layer> layers() const { return layers_; }
  DatasetShape shape() const { return shape_of(datasets_.front()); }

  uint64_t documents() const { return firsts_.back(); }
  uint64_t first_of(size_t source) const { return firsts_[source]; }
  Member member(uint64_t document) const;

  /// For each source, its own of these documents.
  std::vector<DocumentRange> ranges(DocumentRange documents) const;
  Amount amount(DocumentRange documents) const;
  /// The first document of each of so many parts, which have about the same number of ids.
  std::vector<uint64_t> divide(uint64_t parts) const;

 private:
  void choose_layers(const RunOptions& run);

  std::vector<StoredDataset> datasets_;
  std::vector<DatasetReader> readers_;
  std::vector<uint64_t> firsts_{0};  // For each source, and then the number of documents.
  std::vector<Layer> layers_{kIdsLayer};
};

/// For a dataset that has got some of those documents. It tells in its step how many it has not
/// got. Unless it `forces`, an empty one does not replace another.
const Manifest& publish_chosen(NewDataset& output, Amount from, bool forces);

}  // namespace tokmill
