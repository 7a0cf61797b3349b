#pragma once

#include <string>
#include <vector>

#include "lib/compat/megatron/tokenizer.hpp"

namespace tokmill {

/// The flags of Megatron-LM's preprocess_data.py.
struct MegatronOptions {
  std::string input;  ///< A path, or a glob.
  std::vector<std::string> keys;
  std::string output_prefix;
  bool append_eod = false;
  MegatronTokenizerOptions tokenizer;
  bool force = false;  ///< An input without a document may replace a dataset.
  uint64_t max_record = InputOptions::kRecordLimit;
  uint64_t chunk_size = InputOptions().chunk_size;
};

struct MegatronResult {
  struct Dataset {
    std::string prefix;
    IndexLayout layout;
    uint64_t tokens;
  };
  std::vector<Dataset> datasets;  ///< One a key.
  TokenCounts counts;             ///< Of all together.
  Json ends;                      ///< As describe_ends() gives them.
};

/// Writes the files that preprocess_data.py does, with the documents in input order.
MegatronResult megatron_preprocess(const MegatronOptions& options, const RunOptions& run);

}  // namespace tokmill
