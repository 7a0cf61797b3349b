#pragma once

#include <vector>

#include "lib/tokenizer/ascii_words.hpp"
#include "lib/tokenizer/piece_queue.hpp"

namespace tokmill {

/// Normalizes, splits and encodes the words of raw text that the caches lack. For one thread.
class WordEncoder {
 public:
  WordEncoder(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer),
        stages_(tokenizer, special),
        ascii_(tokenizer),
        close_calls_(tokenizer.caches(special).close_calls) {}

  void encode(Misses& words);
  /// For a thread that may now be idle.
  void finish() { close_calls_.release(); }

  uint64_t special_matches() const { return special_matches_; }

 private:
  /// Appends a word's pieces to `piece_text_`, and calls `on_piece(start)` after each.
  template <typename OnPiece, typename OnToken>
  void prepare(std::string_view word, Start start, OnPiece on_piece, OnToken on_token);
  /// Counts the special tokens since `matches_before`, and says whether there were any.
  bool count_matches(uint64_t matches_before);

  void encode_together(Misses& words);

  // With a Unigram model, a word may be a fragment that depends on its lead.
  /// Returns whether the ids may be cached without the lead.
  bool encode_fragment(std::string_view word, Start start, size_t lead, Buffer<TokenId>& ids);
  void encode_after_lead(std::string_view text, size_t lead, Buffer<TokenId>& ids);
  /// If `may_be_fragment`, it fails where a close call could go otherwise after some lead.
  bool encode_pieces(std::string_view text, Start start, bool may_be_fragment,
                     Buffer<TokenId>& ids);

  const Tokenizer& tokenizer_;
  Stages stages_;
  AsciiWords ascii_;
  ModelScratch scratch_;
  uint64_t special_matches_ = 0;

  Buffer<char> piece_text_;
  std::vector<size_t> piece_ends_;
  std::vector<std::string_view> pieces_;
  Buffer<size_t> id_ends_;
  Generations<LongCache>::Hold close_calls_;
};

}  // namespace tokmill
