#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/compat/fairseq/symbols.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

/// Which pairs of sentences Moses's clean-corpus-n.perl keeps, by their numbers of words.
struct PairLimits {
  uint64_t least;
  uint64_t most;
  double ratio;

  bool allow(uint64_t a, uint64_t b) const {
    const auto [shorter, longer] = std::minmax(a, b);
    return shorter > 0 && shorter >= least && longer <= most &&
           double(longer) / double(shorter) <= ratio;
  }
};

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

  TokenizerChoice tokenizer;
  std::optional<Symbols::Spelling> spelling;
  std::string encoding;  ///< Of the texts, as in InputOptions.
  std::optional<PairLimits> clean;
  bool force = false;  ///< An input without a line may replace a dataset.
  uint64_t max_record = InputOptions().max_record;
  uint64_t chunk_size = InputOptions().chunk_size;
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
  std::optional<uint64_t> dropped_pairs;  ///< If it was to clean.
};

/// Writes the files that fairseq 0.12's fairseq-preprocess does. A failed run leaves the folder as
/// it was, but for preprocess.log and what a later run can resume from. `log` gets the log's lines.
FairseqResult fairseq_preprocess(const FairseqOptions& options, const RunOptions& run,
                                 const std::function<void(const std::string&)>& log);

}  // namespace tokmill
