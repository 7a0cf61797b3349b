#pragma once

#include "lib/io/run_options.hpp"
#include "lib/transform/new_dataset.hpp"

namespace tokmill {

struct MergeOptions {
  std::vector<std::string> paths;
  std::string prefix;
  std::optional<DatasetFormat> format;  ///< By default the sources', as are the next two.
  std::optional<IdType> type;
  uint64_t ids_per_file = 0;
  /// Whatever the manifests say about tokenizers and shards, and even if the sources are empty,
  /// a mask is lost, or a folder has files that no manifest lists.
  bool force = false;
  std::string temporary_folder;  ///< For copies of what is in S3.
};

/// Writes datasets one after another as one, in another format if asked. Returns its manifest.
Manifest merge(const MergeOptions& options, const RunOptions& run);

/// The same for one dataset, which may be a shard.
Manifest convert(const MergeOptions& options, const RunOptions& run);

}  // namespace tokmill
