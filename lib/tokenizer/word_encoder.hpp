#pragma once

#include <vector>

#include "lib/tokenizer/ascii_words.hpp"
#include "lib/tokenizer/piece_queue.hpp"

namespace tokmill {

/// Takes the words of raw text that the caches lack through all the stages. For one thread.
class WordEncoder {
 public:
  WordEncoder(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer), stages_(tokenizer, special), ascii_(tokenizer) {}

  void encode(Misses& words);

  uint64_t special_matches() const { return special_matches_; }

 private:
  /// Appends a word's pieces to `piece_text_`, and calls `on_piece(start)` after each.
  template <typename OnPiece, typename OnToken>
  void prepare(std::string_view word, Start start, OnPiece on_piece, OnToken on_token);
  void count_matches(Misses& words, size_t word, uint64_t matches_before);

  void encode_together(Misses& words);

  // With a Unigram model, a word may be a fragment that depends on its lead.
  void encode_fragments(Misses& words);
  bool encode_unless_close(std::string_view word, Start start, Buffer<TokenId>& ids);
  void encode_plainly(std::string_view text, Buffer<TokenId>& ids);

  const Tokenizer& tokenizer_;
  Stages stages_;
  AsciiWords ascii_;
  ModelScratch scratch_;
  uint64_t special_matches_ = 0;

  Buffer<char> piece_text_;
  std::vector<size_t> piece_ends_;
  std::vector<std::string_view> pieces_;
  Buffer<size_t> id_ends_;
  LongCache close_calls_;  // By a fragment with its lead.
};

}  // namespace tokmill
