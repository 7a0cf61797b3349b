#pragma once

#include <optional>
#include <string>

#include "lib/corpus/input_keys.hpp"
#include "lib/corpus/sharding.hpp"
#include "lib/encode/tokenize.hpp"

namespace tokmill {

struct EncodeOptions {
  InputOptions input;
  TokenOptions tokens;
  std::string prefix;
  std::optional<DatasetFormat> format;  ///< Megatron's by default.
  std::optional<IdType> type;
  bool offsets = false;
  bool origins = false;  ///< Kept fields imply it.
  bool force = false;
  uint64_t ids_per_file = 0;
  std::optional<Shard> shard;
  bool updates = false;  ///< What unchanged inputs have given is copied from the earlier dataset.
  Comparison comparison = Comparison::kTimes;
  std::string temporary_folder;  ///< For an output in S3.
};

struct EncodeResult {
  std::string prefix;  ///< With the name of any shard.
  Manifest manifest;
  bool up_to_date = false;     ///< Nothing was written, and the manifest is the earlier run's.
  uint64_t resumed_bytes = 0;  ///< Of text, that a run which was stopped had done.
  uint64_t copied_files = 0;
};

/// The main job: text to a dataset and its manifest. On any failure an earlier dataset at the
/// prefix stays whole, or is left without its index.
EncodeResult encode(EncodeOptions options, const RunOptions& run);

}  // namespace tokmill
