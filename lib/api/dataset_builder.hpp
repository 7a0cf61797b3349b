#pragma once

#include <deque>

#include "lib/dataset/writer.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

/// Writes a dataset of ids that are in memory. If it is destroyed before it is published, the
/// prefix stays as it was. For one thread at a time.
class DatasetBuilder {
 public:
  struct Options {
    std::string prefix;
    DatasetFormat format = DatasetFormat::kMegatron;
    std::optional<IdType> type;
    const TokenizerSource* tokenizer = nullptr;  ///< For the manifest, and to check the ids.
  };

  DatasetBuilder(const Options& options, RunOptions run);

  /// Adds a document of one sequence. The first decides whether the dataset has a mask. Throws a
  /// UsageError, and adds nothing, if a value does not fit.
  void add(std::span<const int64_t> ids, std::optional<std::span<const int64_t>> mask);
  const Manifest& publish();

 private:
  void check(std::span<const int64_t> ids, std::optional<std::span<const int64_t>> mask) const;
  void append(size_t layer, std::span<const int64_t> values);
  void flush();

  RunOptions run_;
  DatasetShape shape_;
  uint64_t id_end_;
  Publisher publisher_;
  Manifest manifest_;
  std::vector<Layer> layers_{kIdsLayer};
  std::deque<DatasetWriter> writers_;  // By layer, like the next.
  PackedBatch batches_[2];
  uint64_t documents_ = 0;
  uint64_t trained_ = 0;
};

}  // namespace tokmill
