#pragma once

#include "lib/pipeline/corpus_job.hpp"
#include "lib/sort/word_counter.hpp"

namespace tokmill {

/// Finds what is to be counted in batches. For one thread.
class WordSource {
 public:
  virtual ~WordSource() = default;

  /// May break parts of the batch, and add their faults.
  virtual void count(DocumentBatch& batch, WordCounter::Tally& tally) = 0;
  /// Null if documents must stay whole.
  virtual Cutter* cutter() { return nullptr; }
};

/// The words between the whitespace that fairseq uses.
std::unique_ptr<WordSource> plain_words();

/// Appends those words of a text. Whenever there are a few thousand, it calls `visit`, which must
/// empty `words`, so that a huge text takes no more memory.
void for_each_stretch(std::string_view text, std::vector<std::string_view>& words,
                      const std::function<void()>& visit);

/// One pass over some inputs.
struct CorpusPass {
  const InputOptions& options;
  std::span<const Input> inputs;
  const RunOptions& run;
  ErrorLog* errors = nullptr;
};

/// The `counter` needs a tally for each thread.
CorpusCounts count_corpus(const std::function<std::unique_ptr<WordSource>()>& make_source,
                          const CorpusPass& pass, WordCounter& counter);

}  // namespace tokmill
