#pragma once

#include "lib/learn/options.hpp"
#include "lib/learn/text_output.hpp"
#include "lib/learn/word_counting.hpp"

namespace tokmill {

struct TrainOptions {
  LearningOptions common;
  uint64_t vocabulary_size = 0;
  uint64_t min_count = 1;  ///< Rarer pieces are left out.
  std::vector<std::string> special_tokens;
  std::string like;  ///< A tokenizer whose normalizer and pre-tokenizer to use.
  std::string pattern;
};

struct TrainResult {
  CorpusCounts corpus;
  uint64_t pieces = 0;  ///< The distinct ones that were learned from.
  uint64_t vocabulary_size = 0;
  uint64_t merges = 0;
};

/// Learns a byte-level BPE, and writes it as a tokenizer.json.
TrainResult train(const TrainOptions& options, const RunOptions& all_threads, const Print& print);

}  // namespace tokmill
