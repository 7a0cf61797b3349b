#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/corpus/sharding.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/dataset_tokenizer.hpp"

namespace tokmill {

/// On several machines, each stage starts once all shards have finished the one before.
enum class DedupStage { kSign, kMatch, kWrite };
constexpr Named<DedupStage> kDedupStages[] = {
    {DedupStage::kSign, "sign"}, {DedupStage::kMatch, "match"}, {DedupStage::kWrite, "write"}};

struct DedupOptions {
  std::vector<std::string> paths;
  std::string prefix;
  std::optional<double> threshold;  ///< Of similarity. Without one, only equal ids count.
  Decoding decoding;                ///< For that.
  std::optional<Shard> shard;
  std::optional<DedupStage> stage;  ///< With a shard.
  MemoryBudget memory;
  bool force = false;
};

struct DedupResult {
  std::string prefix;                ///< With the name of any shard.
  std::optional<Manifest> manifest;  ///< Nothing before the last stage.
  std::string work_folder;           ///< Of the stages.
};

/// Writes the documents that neither equal nor resemble an earlier one, and lists the others.
DedupResult dedup(const DedupOptions& options, const RunOptions& run);

}  // namespace tokmill
