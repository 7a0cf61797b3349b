#pragma once

#include <deque>

#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/writer.hpp"

namespace tokmill {

/// A dataset that is made from others, with their manifest carried forward.
class NewDataset {
 public:
  /// Refuses to write over one of the `sources`. `step` says what is done to them.
  NewDataset(const std::string& prefix, std::span<const StoredDataset> sources, DatasetShape shape,
             std::span<const std::string> stems, Json step);

  /// By the order of the stems.
  DatasetWriter& layer(size_t index) { return writers_[index]; }
  Publisher& publisher() { return publisher_; }
  Manifest& manifest() { return manifest_; }

  /// Completes the files and the manifest, which are then ready to publish.
  void finish();
  /// Both steps.
  const Manifest& publish() {
    finish();
    publisher_.publish();
    return manifest_;
  }

 private:
  Publisher publisher_;
  std::deque<DatasetWriter> writers_;
  Manifest manifest_;
};

/// Opens a dataset that is to be transformed, and throws an Error if something of it would be lost.
StoredDataset open_source(const std::string& path, bool needs_documents);

/// The ids of a dataset are stored so.
inline DatasetShape shape_of(const StoredDataset& dataset) {
  return {dataset.layout.format, dataset.layout.type};
}

}  // namespace tokmill
