#pragma once

#include "lib/learn/options.hpp"
#include "lib/learn/text_output.hpp"
#include "lib/learn/word_counting.hpp"
#include "lib/learn/word_rules.hpp"
#include "lib/tokenizer/tokenizer_choice.hpp"

namespace tokmill {

struct VocabOptions {
  LearningOptions common;
  uint64_t min_count = 1;
  uint64_t max_size = UINT64_MAX;
  bool lowercase = false;
  std::vector<WordRules::Rule> rules;
  TokenizerChoice tokenizer;  ///< If it has a name, its tokens are counted.
  bool from_counts = false;   ///< The inputs are earlier outputs.
};

struct VocabResult {
  CorpusCounts corpus;
  uint64_t words = 0;    ///< The sum of the counts that were written.
  uint64_t entries = 0;  ///< The lines.
};

/// Writes a fairseq dictionary of the corpus.
VocabResult write_vocab(const VocabOptions& options, const RunOptions& all_threads,
                        const Print& print);

}  // namespace tokmill
