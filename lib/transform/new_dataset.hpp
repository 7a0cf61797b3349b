#pragma once

#include <deque>

#include "lib/corpus/inputs.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/writer.hpp"

namespace tokmill {

struct Overwriting {
  bool forces = false;                 ///< As for retire_dataset().
  std::span<const Input> inputs;       ///< Texts to spare. They must outlive the dataset.
  std::vector<std::string> also_read;  ///< Other files to spare besides the sources.
};

/// A dataset that is made from others, with their manifest carried forward.
class NewDataset {
 public:
  /// Refuses to write over one of the `sources`. `step` says what is done to them.
  NewDataset(const std::string& prefix, std::span<const StoredDataset> sources, DatasetShape shape,
             std::span<const Layer> layers, Json step, const RunOptions& run,
             const Overwriting& overwriting = {});

  /// By the order of the layers.
  DatasetWriter& layer(size_t index) { return writers_[index]; }
  std::span<const Layer> layers() const { return layers_; }
  Publisher& publisher() { return publisher_; }
  Manifest& manifest() { return manifest_; }

  /// For one that gets only a part of its sources, whose count then does not hold.
  void forget_trained_tokens();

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
  DatasetShape shape_;
  std::vector<Layer> layers_;
  const RunOptions& run_;
};

/// Throws an Error if the sources hold no id, but the dataset at the prefix does. One shard of
/// several may always be empty.
void refuse_to_empty_from(std::span<const StoredDataset> sources, const std::string& prefix);

/// Opens a dataset that is to be transformed, and throws an Error if something of it would be lost.
StoredDataset open_source(const std::string& path, bool needs_documents);

/// The ids of a dataset are stored so.
inline DatasetShape shape_of(const StoredDataset& dataset) {
  return {dataset.layout.format, dataset.layout.type};
}

}  // namespace tokmill
