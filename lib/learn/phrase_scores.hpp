#pragma once

#include <set>
#include <string>

#include "lib/sort/word_counter.hpp"

/// Bigram phrases as gensim's Phrases finds them, after Mikolov and others (2013) and Bouma (2009).
/// A *pair* is two words that are no connectors, and any connectors between them.
namespace tokmill {

struct PhraseSettings {
  enum class Scoring { kDefault, kNpmi };

  uint64_t min_count = 5;
  double threshold = 10;
  Scoring scoring = Scoring::kDefault;
  std::set<std::string, std::less<>> connectors;
};

/// Counts the words and pairs of sentences. For one thread.
class PairCounter {
 public:
  explicit PairCounter(const PhraseSettings& settings) : settings_(settings) {}

  /// A sentence may come in several parts.
  void add(std::span<const std::string_view> words, WordCounter::Tally& tally);
  void end_sentence() { open_.clear(); }

 private:
  const PhraseSettings& settings_;
  std::string open_;  // The last word that is no connector, and the connectors since.
  std::string text_;  // The same and the words of a part, with single spaces between them.
  std::vector<std::string_view> keys_;
};

/// Drains what PairCounters have counted in a corpus of so many `words`, and visits the pairs that
/// pass the threshold, by falling score and then by bytes. Their words are joined by underscores.
/// It needs `spare` memory beside the counter's.
void find_phrases(WordCounter& counter, uint64_t words, const PhraseSettings& settings,
                  const MemoryBudget& spare,
                  const std::function<void(std::string_view phrase, double score)>& visit);

/// Appends a sentence's words with single spaces between them, but underscores within the
/// `phrases`. Of two that overlap, the earlier wins. Returns how many it has joined.
uint64_t join_phrases(std::string_view sentence, const WordTable& phrases,
                      const PhraseSettings& settings, std::string& out);

}  // namespace tokmill
