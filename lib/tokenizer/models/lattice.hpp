#pragma once

#include <vector>

#include "lib/tokenizer/match/trie.hpp"
#include "lib/tokenizer/models/byte_fallback.hpp"
#include "lib/tokenizer/models/model.hpp"
#include "lib/tokenizer/models/pair_filter.hpp"

namespace tokmill {

/// The ways to spell a text in a Unigram model's tokens, and the search for the best.
class Lattice {
 public:
  /// Stands in a path for a character that no token spells.
  static constexpr TokenId kUnknownCharacter = kNoToken - 1;

  Lattice(const spec::Unigram& unigram, const Vocabulary& vocabulary, TableStore& store);

  /// Viterbi's search, summing in `Score` from `score`, which it advances. Sets `scratch.symbols`
  /// to the best path. A sum that passes `rebase_beyond` starts again from zero.
  template <typename Score>
  void find_best_path(std::string_view text, Score& score, Score rebase_beyond,
                      ModelScratch& scratch) const;

  /// Sets `scratch.symbols` to the path that is best from any starting sum, given that no addition
  /// is off by more than `rounding`. False if the call is too close for that, or the text too long.
  bool find_clear_path(std::string_view text, double rounding, ModelScratch& scratch) const;

  /// Turns a path into tokens: unknown characters fuse, or fall back to bytes.
  void emit(std::string_view text, std::span<const TokenId> path, Tokens out) const;

  /// Whether some token may hold these two characters side by side.
  bool may_join(Seam seam) const { return joins_.may_contain(seam.left, seam.right); }
  /// Whether every path passes between the two, and no unknown token is fused across them.
  bool parts_at(Seam seam) const {
    return !may_join(seam) && (is_always_known(seam.left) || is_always_known(seam.right));
  }

  const Vocabulary& vocabulary() const { return vocabulary_; }
  double largest_step() const { return largest_step_; }

 private:
  /// Calls `visit(id, size, score)` for each way to go on from the start of `text`.
  template <typename Visit>
  void for_each_step(std::string_view text, uint32_t first_size, Visit&& visit) const;
  bool is_always_known(char32_t c) const;
  /// Where the step that ends at `end` starts.
  size_t step_start(std::string_view text, size_t end, TokenId step) const;
  void emit_unknown(std::string_view text, Span span, Tokens out) const;

  const Vocabulary& vocabulary_;
  Trie tokens_;
  PairFilter joins_;
  Frozen<double> scores_;
  double unknown_score_;
  double largest_step_;
  TokenId unknown_;
  bool looks_up_unknown_;  // Hugging Face first tries a fused unknown as a token.
  ByteFallback fallback_;
};

}  // namespace tokmill
