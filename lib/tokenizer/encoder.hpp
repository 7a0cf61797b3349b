#pragma once

#include <vector>

#include "lib/tokenizer/piece_queue.hpp"
#include "lib/tokenizer/seam_finder.hpp"
#include "lib/tokenizer/stages.hpp"
#include "lib/tokenizer/word_encoder.hpp"

namespace tokmill {

/// Encodes many texts at full speed. It owns the caches, so each worker keeps one.
///
/// What it caches depends on the tokenizer. With a known split pattern it is the pattern's pieces,
/// and a miss runs the model. Otherwise it cuts raw text into words at provable seams, and a miss
/// goes to a WordEncoder, so that a hit skips normalization too.
class Encoder {
 public:
  Encoder(const Tokenizer& tokenizer, SpecialTokens special);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  /// Starts a batch, whose ids go to `ids` without the template's. `ends` gets the size of `ids`
  /// after each text. Both must be empty. Call it again after any error.
  void begin(Buffer<TokenId>& ids, std::vector<size_t>& ends) { queue_.begin(ids, ends); }

  /// `text` is valid UTF-8, is followed by kPadding bytes, and lives until finish(). Only a batch's
  /// first text may continue an earlier one.
  void add(std::string_view text, Start start);

  /// Completes the batch. Its ids are final after DraftResolver has seen them.
  void finish() { queue_.flush(); }

  uint64_t special_matches() const {
    return stages_.special_matches() + (words_ ? words_->special_matches() : 0);
  }

 private:
  void queue_pieces(Text segment, Start start);
  void queue_words(std::string_view segment, Start start);

  const Tokenizer& tokenizer_;
  Stages stages_;
  SeamFinder seams_;
  ModelScratch scratch_;
  std::optional<WordEncoder> words_;  // If it is words that are cached.
  PieceQueue queue_;
};

}  // namespace tokmill
