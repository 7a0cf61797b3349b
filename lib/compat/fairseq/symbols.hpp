#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "lib/encode/token_batch.hpp"
#include "lib/learn/word_counting.hpp"

namespace tokmill {

/// What the symbols of a text are: its words, split where fairseq splits, or the words that a
/// tokenizer's output would have if it were printed. Immutable.
class Symbols {
 public:
  enum class Spelling { kIds, kPieces };
  static constexpr Named<Spelling> kSpellings[] = {{Spelling::kIds, "ids"},
                                                   {Spelling::kPieces, "pieces"}};

  Symbols() = default;
  /// The text is stripped, gets no template, and has its special tokens taken as text.
  Symbols(const Tokenizer& tokenizer, Spelling spelling);

  std::unique_ptr<WordSource> make_source() const;

  /// Finds the symbols of batches. For one thread.
  class Reader {
   public:
    explicit Reader(const Symbols& symbols);

    /// Sets `words` and `ends`, which are valid until the next call, and while the batch's texts
    /// are.
    void read(DocumentBatch& batch);

    std::vector<std::string_view> words;
    std::vector<size_t> ends;  ///< In `words`, for each part.

   private:
    void add_tokens(std::string_view text, std::span<const TokenId> ids);

    const Symbols& symbols_;
    std::optional<BatchEncoder> encoder_;
    std::optional<PlainEncoder> plain_;
    TokenBatch tokens_;
    std::deque<std::vector<std::string>> unknowns_;
  };

 private:
  const Tokenizer* tokenizer_ = nullptr;
  TokenId spelled_unknown_ = kNoToken;
  std::vector<std::string> numerals_;
  std::vector<std::string_view> by_id_;  // Empty for a piece that is not exactly one word.
};

}  // namespace tokmill
