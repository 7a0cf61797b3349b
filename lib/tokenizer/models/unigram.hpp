#pragma once

#include "lib/tokenizer/models/lattice.hpp"

namespace tokmill {

/// Hugging Face's Unigram: each piece on its own, in doubles.
///
/// A piece cannot simply be cut where no token spans. Paths can tie, as `00` `0` does with `0`
/// `00`, and then the rounding of the sum so far decides. The ids before such a cut are always
/// right, and those after it if they win clearly.
class Unigram final : public Model {
 public:
  Unigram(const spec::Unigram& unigram, const Vocabulary& vocabulary, TableStore& store)
      : lattice_(unigram, vocabulary, store) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override;

  bool can_cut_if_clear(Seam seam) const { return lattice_.parts_at(seam); }
  /// Appends the ids of a piece or of what follows such a cut, unless they may depend on which.
  bool encode_if_clear(std::string_view fragment, Buffer<TokenId>& ids,
                       ModelScratch& scratch) const;

 private:
  Lattice lattice_;
};

}  // namespace tokmill
