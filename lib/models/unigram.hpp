#pragma once

#include <array>
#include <vector>

#include "lib/match/trie.hpp"
#include "lib/models/model.hpp"
#include "lib/models/pair_filter.hpp"

namespace tokmill {

/// The ways to spell a text in a Unigram model's tokens, and the search for the best.
class Lattice {
 public:
  /// Stands in a path for a character that no token spells.
  static constexpr TokenId kUnknownCharacter = kNoToken - 1;

  Lattice(const spec::Unigram& unigram, const Vocabulary& vocabulary);

  /// Calls `visit(id, size, score)` for each way to go on from the start of `text`.
  template <typename Visit>
  void for_each_step(std::string_view text, uint32_t first_size, Visit&& visit) const {
    bool spelled = false;
    tokens_.for_each_prefix(text, [&](Trie::Match match) {
      spelled |= match.size == first_size;
      visit(match.value, match.size, scores_[match.value]);
    });
    if (!spelled) visit(kUnknownCharacter, first_size, unknown_score_);
  }

  /// Viterbi's search, summing in `Score` from `score`, which it advances. Sets `scratch.symbols`
  /// to the best path. A sum that passes `rebase_beyond` starts again from zero.
  template <typename Score>
  void find_best_path(std::string_view text, Score& score, Score rebase_beyond,
                      ModelScratch& scratch) const;

  /// Where the step that ends at `end` starts.
  size_t step_start(std::string_view text, size_t end, TokenId step) const;

  /// Turns a path into tokens: unknown characters fuse, or fall back to bytes.
  void emit(std::string_view text, std::span<const TokenId> path, Tokens out) const;

  const Vocabulary& vocabulary() const { return vocabulary_; }

  double largest_step() const { return largest_step_; }
  bool spells(std::string_view text) const {
    return tokens_.longest_prefix(text).size == text.size();
  }

 private:
  void emit_unknown(std::string_view text, Span span, Tokens out) const;

  const Vocabulary& vocabulary_;
  Trie tokens_;
  std::vector<double> scores_;
  double unknown_score_;
  double largest_step_;
  TokenId unknown_;
  bool looks_up_unknown_;  // Hugging Face first tries a fused unknown as a token.
  std::array<TokenId, 256> byte_ids_{};
};

/// Hugging Face's Unigram: each piece on its own, in doubles.
class Unigram final : public Model {
 public:
  Unigram(const spec::Unigram& unigram, const Vocabulary& vocabulary)
      : lattice_(unigram, vocabulary) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override;

 private:
  Lattice lattice_;
};

/// SentencePiece's Unigram sums a whole text's scores in one float. Rounding then settles close
/// calls, so a word's ids can depend on all the text before it.
///
/// To keep words cacheable, encode() gives a word's ids only if they win by more than rounding can
/// change. Otherwise it gives the word's characters, marked as deferred, and resolve() settles
/// those with the true running sum.
class RunningUnigram final : public Model {
 public:
  RunningUnigram(const spec::Unigram& unigram, const Vocabulary& vocabulary);

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override;
  bool can_cut(Seam seam) const override;

  /// Appends the final ids for the results of encode() on consecutive pieces.
  void resolve(std::span<const TokenId> drafts, float& score, Buffer<TokenId>& out,
               ModelScratch& scratch) const;

  /// The plain version: the final ids at once.
  void encode_exactly(std::string_view text, float& score, Tokens out, ModelScratch& scratch) const;

 private:
  bool add_if_clear(std::string_view piece, Buffer<TokenId>& out) const;
  bool seam_before(std::span<const TokenId> drafts, size_t i) const;

  Lattice lattice_;
  std::vector<float> scores_;
  PairFilter joins_;
  float calm_below_;  // A sum of this size is not rebased within the next word.
};

}  // namespace tokmill
