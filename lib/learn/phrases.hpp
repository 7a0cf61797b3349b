#pragma once

#include "lib/learn/options.hpp"
#include "lib/learn/phrase_scores.hpp"
#include "lib/learn/text_output.hpp"
#include "lib/learn/word_counting.hpp"

namespace tokmill {

struct PhrasesOptions {
  LearningOptions common;
  PhraseSettings settings;
  std::string joined;  ///< Where the corpus goes, with the phrases that were found joined.
  std::string list;    ///< Phrases to join, in place of finding any. The corpus goes to the output.
  /// Stands for `list` if it names a list with scores, and otherwise for `joined`.
  std::string apply;
  std::vector<std::string> connector_files;  ///< Read into the settings, and not to be replaced.
};

struct PhrasesResult {
  CorpusCounts corpus;
  uint64_t phrases = 0;
  std::string list;         ///< If the phrases were read, not found.
  std::string joined_path;  ///< If the corpus was written.
  uint64_t joined = 0;
};

PhrasesResult write_phrases(const PhrasesOptions& options, const RunOptions& all_threads,
                            const Print& print);

}  // namespace tokmill
