#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lib/encode/tokenize.hpp"

namespace tokmill {

/// Text to datasets, one for each key. `encode` and the two replaced tools all write theirs so.
struct DatasetJob {
  TokenizeJob tokens;  ///< Without writers, an error log or checkpoints.
  DatasetShape shape;
  /// For each key, made with dataset_publishing().
  std::vector<Publisher*> publishers;
  /// These two stand for all but the inputs that bears on the output. A checkpoint is used only if
  /// it has the same.
  Json tokenizer;
  Json options;
  bool lists_bad_records = false;  ///< Beside the first dataset.
  bool may_empty = false;  ///< Inputs without a document may replace a dataset that has ids.
  bool forces = false;     ///< As for retire_dataset().
};

struct WrittenDatasets {
  struct Dataset {
    std::vector<Manifest::Output> files;  ///< With those of its layers.
    std::optional<IndexLayout> layout;    ///< If the format has an index.
    uint64_t ids = 0;
  };

  TokenCounts counts;
  std::vector<Dataset> datasets;  ///< For each key.
};

/// Has earlier datasets at the prefixes retired, resumes from any checkpoint, and completes the
/// files. Then `publish` gets them. A failure up to its end keeps the checkpoint, unless a rerun
/// would meet it again.
void write_datasets(DatasetJob job, const InputOptions& reading, std::span<const Input> inputs,
                    const RunOptions& run, const std::function<void(WrittenDatasets)>& publish);

}  // namespace tokmill
