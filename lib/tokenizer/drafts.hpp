#pragma once

#include <vector>

#include "lib/io/transfer.hpp"
#include "lib/tokenizer/models/running_unigram.hpp"

namespace tokmill {

/// What Encoder makes of a batch of texts. A RunningUnigram leaves some words undecided there, so
/// the only way from drafts to ids is through a DraftResolver.
class Drafts {
 public:
  void transfer(Transfer& transfer) {
    transfer.array(values_);
    transfer.array(ends_);
  }

 private:
  friend class Encoder;
  friend class DraftResolver;

  Buffer<TokenId> values_;
  std::vector<size_t> ends_;  // In `values_`, for each text.
};

/// Settles the words that a RunningUnigram has deferred. It is a step of its own because a document
/// that was cut needs its parts settled in order. For one thread.
class DraftResolver {
 public:
  /// With null, drafts are ids already, and are handed over without a copy.
  explicit DraftResolver(const RunningUnigram* unigram) : unigram_(unigram) {}

  /// Uses up the drafts, and sets `ids`, and in `ends` their number after each text. `score` is the
  /// model's sum before the first text, which is 0 unless that continues an earlier one. Returns
  /// the sum after the last.
  float resolve(Drafts& drafts, float score, Buffer<TokenId>& ids, std::vector<size_t>& ends);
  /// Gives drafts back the room that resolve() has handed over, once those ids are done with.
  void take_back(Drafts& drafts, Buffer<TokenId>& ids) const {
    if (unigram_ == nullptr && ids.capacity() > drafts.values_.capacity()) ids.swap(drafts.values_);
  }

 private:
  const RunningUnigram* unigram_;
  ModelScratch scratch_;
};

}  // namespace tokmill
