#include "lib/tokenizer/models/running_unigram.hpp"

#include <cmath>

#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

/// Marks a code point in a draft, where all else is an id.
constexpr TokenId kDeferred = kIdLimit;

/// SentencePiece starts its sum again from zero when it passes this.
constexpr float kRebaseBeyond = 100000;
/// The most that one addition can round off, while sums stay below kLargestSum.
constexpr double kRounding = 1.0 / 256;
constexpr double kLargestSum = 131072;

/// A longer word is always deferred.
constexpr size_t kLongestClearWord = 48;

}  // namespace

RunningUnigram::RunningUnigram(const spec::Unigram& unigram, const Vocabulary& vocabulary,
                               TableStore& store)
    : lattice_(unigram, vocabulary, store) {
  scores_ = store.keep(
      [&] { return freeze(std::vector<float>(unigram.scores.begin(), unigram.scores.end())); });
  const double word_swing = lattice_.largest_step() * (kLongestClearWord + 1);
  calm_below_ = kRebaseBeyond + word_swing < kLargestSum ? float(kRebaseBeyond - word_swing) : 0;
}

void RunningUnigram::encode(std::string_view piece, Tokens out, ModelScratch& scratch) const {
  const Buffer<TokenId>& path = scratch.symbols;
  // resolve() sums the scores of the ids, and a fused unknown does not tell its score.
  if (piece.size() <= kLongestClearWord && lattice_.find_clear_path(piece, kRounding, scratch) &&
      std::find(path.begin(), path.end(), Lattice::kUnknownCharacter) == path.end())
    return out.ids.append(path);
  utf8::for_each(piece, [&](char32_t c, std::string_view) { out.ids.push_back(kDeferred | c); });
}

bool RunningUnigram::seam_before(std::span<const TokenId> drafts, size_t i) const {
  if (i == 0 || i == drafts.size()) return true;
  const TokenId left = drafts[i - 1];
  const TokenId right = drafts[i];
  if (left >= kDeferred || right >= kDeferred) return left < kDeferred || right < kDeferred;
  const Vocabulary& vocabulary = lattice_.vocabulary();
  return !lattice_.may_join(
      {utf8::last(vocabulary.token(left)), utf8::first(vocabulary.token(right))});
}

void RunningUnigram::resolve(std::span<const TokenId> drafts, float& score, Buffer<TokenId>& out,
                             ModelScratch& scratch) const {
  for (size_t i = 0; i < drafts.size();) {
    // A rebase subtracts the sum at some byte, on the best path or not. Near one, only the full
    // search gives the right sum.
    const size_t first = i;
    float sum = score;
    for (; i < drafts.size() && drafts[i] < kDeferred &&
           (std::abs(sum) < calm_below_ || !seam_before(drafts, i));
         ++i) {
      sum += scores_[drafts[i]];
    }
    score = sum;
    out.append(drafts.subspan(first, i - first));
    if (i == drafts.size()) break;
    scratch.text.clear();
    do {
      scratch.text += drafts[i] < kDeferred ? lattice_.vocabulary().token(drafts[i])
                                            : utf8::Encoded(drafts[i] - kDeferred).view();
    } while (!seam_before(drafts, ++i));
    encode_exactly(scratch.text, score, {out}, scratch);
  }
}

void RunningUnigram::encode_exactly(std::string_view text, float& score, Tokens out,
                                    ModelScratch& scratch) const {
  lattice_.find_best_path(text, score, kRebaseBeyond, scratch);
  lattice_.emit(text, scratch.symbols, out);
}

}  // namespace tokmill
