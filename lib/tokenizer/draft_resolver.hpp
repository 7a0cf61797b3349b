#pragma once

#include <vector>

#include "lib/models/running_unigram.hpp"

namespace tokmill {

/// Settles the words that a RunningUnigram has deferred. Without one it does nothing.
/// It is a step of its own because a document that was cut needs its parts settled in order.
class DraftResolver {
 public:
  explicit DraftResolver(const RunningUnigram* unigram) : unigram_(unigram) {}

  /// Rewrites a batch from Encoder. `running_score` is the model's sum: on entry that before the
  /// first text, which is 0 unless it is continued, and on return that after the last.
  void resolve(Buffer<TokenId>& ids, std::vector<size_t>& ends, float& running_score);
  /// For a batch whose first text is not continued.
  void resolve(Buffer<TokenId>& ids, std::vector<size_t>& ends) {
    float running_score = 0;
    resolve(ids, ends, running_score);
  }

 private:
  const RunningUnigram* unigram_;
  ModelScratch scratch_;
  Buffer<TokenId> drafts_;
};

}  // namespace tokmill
