#pragma once

#include <vector>

#include "lib/tokenizer/stages.hpp"

namespace tokmill {

/// A short cut through the stages before the model, for words of ASCII that stay one piece.
///
/// If the stages allow a cut between each two characters and keep the two in one piece, a word's
/// piece is that of its head, then that of each later character. The head has two characters, since
/// a space seldom parts from what follows it. All is learned from the stages themselves, on first
/// need. For one thread.
class AsciiWords {
 public:
  explicit AsciiWords(const Tokenizer& tokenizer)
      : tokenizer_(tokenizer), stages_(tokenizer, SpecialTokens::kMatch) {}

  /// Appends the piece of a word that is Start::kContinued, and gives that piece's start. Gives
  /// nothing, and leaves `out` as it was, for a word that needs the stages.
  std::optional<Start> append_piece(std::string_view word, Buffer<char>& out);

 private:
  static constexpr size_t kHead = 2;
  static constexpr size_t kPairs = size_t{128} * 128;
  static constexpr uint8_t kUnlearned = 0;
  static constexpr uint8_t kNoShortCut = 0x80;

  struct Piece {
    char bytes[6];
    uint8_t size;  ///< Or one of the two above.
    Start start;
  };

  static size_t pair_at(const char* at) { return size_t(at[0]) * 128 + size_t(at[1]); }
  Piece learn_piece(std::string_view text);
  uint8_t learn_follower(const char* pair);

  const Tokenizer& tokenizer_;
  Stages stages_;
  std::vector<Piece> heads_ = std::vector<Piece>(kPairs);
  std::vector<uint8_t> followers_ = std::vector<uint8_t>(kPairs);  // What a pair's second becomes.
};

}  // namespace tokmill
