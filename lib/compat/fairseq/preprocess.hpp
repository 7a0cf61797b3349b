#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/pipeline/symbols.hpp"

namespace tokmill {

/// The flags of fairseq-preprocess. An empty string is a flag that was not given.
struct FairseqOptions {
  enum class Implementation { kMmap, kLazy, kRaw };

  struct Side {
    std::string language;
    std::string dictionary;
    int64_t threshold = 0;
    int64_t most_words = -1;
  };

  Side source;
  Side target;
  std::string train_prefix;
  std::string valid_prefixes;  ///< With commas between them.
  std::string test_prefixes;
  std::string folder = "data-bin";
  std::string task = "translation";
  std::string align_suffix;
  std::string align_file;
  Implementation implementation = Implementation::kMmap;
  int64_t padding_factor = 8;
  bool joined_dictionary = false;
  bool only_source = false;
  bool dictionary_only = false;

  std::string tokenizer;
  std::optional<Symbols::Spelling> spelling;
  uint64_t shard_size = InputOptions().shard_size;
};

struct FairseqDataset {
  std::string input;
  std::string prefix;
  uint64_t sentences = 0;
  uint64_t tokens = 0;
  uint64_t replaced = 0;
};

struct FairseqResult {
  std::vector<std::string> dictionaries;
  std::vector<FairseqDataset> datasets;
};

/// Writes the files that fairseq 0.12's fairseq-preprocess does. A failed run leaves the folder as
/// it was, but for preprocess.log and what a later run can resume from. `log` gets the log's lines.
FairseqResult fairseq_preprocess(const FairseqOptions& options, const RunOptions& run,
                                 const std::function<void(const std::string&)>& log);

}  // namespace tokmill
