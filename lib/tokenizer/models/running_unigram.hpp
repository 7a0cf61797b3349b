#pragma once

#include <vector>

#include "lib/tokenizer/models/lattice.hpp"

namespace tokmill {

/// SentencePiece's Unigram sums a whole text's scores in one float. Rounding then settles close
/// calls, so a word's ids can depend on all the text before it.
///
/// To keep words cacheable, encode() gives a word's ids only if they win by more than rounding can
/// change. Otherwise it gives the word's characters, marked as deferred, and resolve() settles
/// those with the true running sum.
class RunningUnigram final : public Model {
 public:
  RunningUnigram(const spec::Unigram& unigram, const Vocabulary& vocabulary, TableStore& store);

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override;
  bool can_cut(Seam seam) const override { return lattice_.parts_at(seam); }

  /// Appends the final ids for the drafts of consecutive pieces.
  void resolve(std::span<const TokenId> drafts, float& score, Buffer<TokenId>& out,
               ModelScratch& scratch) const;

  /// The plain version: the final ids at once.
  void encode_exactly(std::string_view text, float& score, Tokens out, ModelScratch& scratch) const;

 private:
  bool seam_before(std::span<const TokenId> drafts, size_t i) const;

  Lattice lattice_;
  Frozen<float> scores_;
  float calm_below_;  // A sum of this size is not rebased within the next word.
};

}  // namespace tokmill
