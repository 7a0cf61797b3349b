#include "lib/tokenizer/models/unigram.hpp"

#include <limits>

namespace tokmill {

void Unigram::encode(std::string_view piece, Tokens out, ModelScratch& scratch) const {
  double score = 0;
  lattice_.find_best_path(piece, score, std::numeric_limits<double>::infinity(), scratch);
  lattice_.emit(piece, scratch.symbols, out);
}

bool Unigram::encode_if_clear(std::string_view fragment, Buffer<TokenId>& ids,
                              ModelScratch& scratch) const {
  const double largest_sum = lattice_.largest_step() * UINT32_MAX;  // No piece has more steps.
  if (!lattice_.find_clear_path(fragment, largest_sum * std::numeric_limits<double>::epsilon(),
                                scratch))
    return false;
  lattice_.emit(fragment, scratch.symbols, {ids});
  return true;
}

}  // namespace tokmill
