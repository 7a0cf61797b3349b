#pragma once

#include <optional>
#include <string>

#include "lib/pipeline/sharding.hpp"
#include "lib/pipeline/tokenize.hpp"

namespace tokmill {

struct EncodeOptions {
  InputOptions input;
  TokenOptions tokens;
  std::string prefix;
  std::optional<DatasetFormat> format;  ///< Megatron's by default.
  std::optional<IdType> type;
  bool offsets = false;
  bool force = false;
  uint64_t ids_per_file = 0;
  std::optional<JobShare> share;
};

struct EncodeResult {
  std::string prefix;  ///< With the name of any shard.
  Manifest manifest;
  bool up_to_date = false;     ///< Nothing was written, and the manifest is the earlier run's.
  uint64_t resumed_bytes = 0;  ///< Of text, that a run which was stopped had done.
};

/// The main job: text to a dataset and its manifest. On any failure an earlier dataset at the
/// prefix stays whole, or is left without its index.
EncodeResult encode(const EncodeOptions& options, const RunOptions& run,
                    FileSystem& file_system = real_file_system());

}  // namespace tokmill
