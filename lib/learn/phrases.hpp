#pragma once

#include "lib/learn/options.hpp"
#include "lib/learn/text_output.hpp"
#include "lib/pipeline/word_counting.hpp"
#include "lib/train/phrases.hpp"

namespace tokmill {

struct PhrasesOptions {
  LearningOptions common;
  PhraseSettings settings;
  /// Where the corpus goes with its phrases joined. If this names a list of phrases instead, those
  /// are joined, and the corpus goes to the output.
  std::string apply;
};

struct PhrasesResult {
  CorpusCounts corpus;
  uint64_t phrases = 0;
  bool used_list = false;  ///< The phrases were read, not found.
  uint64_t joined = 0;
};

PhrasesResult write_phrases(const PhrasesOptions& options, const RunOptions& all_threads,
                            const Print& print);

}  // namespace tokmill
