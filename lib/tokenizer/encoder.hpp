#pragma once

#include <vector>

#include "lib/tokenizer/drafts.hpp"
#include "lib/tokenizer/piece_queue.hpp"
#include "lib/tokenizer/seam_finder.hpp"
#include "lib/tokenizer/stages.hpp"
#include "lib/tokenizer/word_encoder.hpp"
#include "lib/tokenizer/word_spans.hpp"

namespace tokmill {

/// Encodes many texts at full speed. Each worker keeps one, and all share the tokenizer's caches.
///
/// What it caches depends on the tokenizer. With a kernel or a table it is their pieces,
/// and a miss runs the model. Otherwise it cuts raw text into words at provable seams, and a miss
/// goes to a WordEncoder, so that a hit skips normalization too.
class Encoder {
 public:
  /// Only a tokenizer with a word_scan() can yield word spans.
  Encoder(const Tokenizer& tokenizer, SpecialTokens special, Yield yield = Yield::kIds);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  /// Starts a batch, which replaces what `drafts` holds. It gets no tokens of the template. Call it
  /// again after any error.
  void begin(Drafts& drafts);

  /// `text` is valid UTF-8, is followed by kPadding bytes, and lives until finish(). Only a batch's
  /// first text may continue an earlier one.
  void add(std::string_view text, Start start);

  /// Completes the batch's drafts.
  void finish();

  uint64_t special_matches() const { return stages_.special_matches() + late_special_matches(); }
  /// Those of them that may be counted only after add() has returned.
  uint64_t late_special_matches() const {
    if (spans_) return spans_->special_matches();
    return words_ ? words_->special_matches() : 0;
  }

 private:
  void queue_pieces(Text segment, Start start);
  void queue_words(std::string_view segment, Start start);
  size_t keep_cuts(std::string_view segment, std::span<uint32_t> ends, Cut* cuts);

  const Tokenizer& tokenizer_;
  Stages stages_;
  SeamFinder seams_;
  ModelScratch scratch_;
  TableScan::Scratch scan_scratch_;
  // One of these, if it is words that are cached.
  std::optional<WordEncoder> words_;
  std::optional<word_spans::Writer> spans_;
  PieceQueue queue_;
};

}  // namespace tokmill
