#include <cmath>
#include <limits>

#include "formats/base/utf8.hpp"
#include "lib/models/unigram.hpp"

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

RunningUnigram::RunningUnigram(const spec::Unigram& unigram, const Vocabulary& vocabulary)
    : lattice_(unigram, vocabulary), scores_(unigram.scores.begin(), unigram.scores.end()) {
  const double word_swing = lattice_.largest_step() * (kLongestClearWord + 1);
  calm_below_ = kRebaseBeyond + word_swing < kLargestSum ? float(kRebaseBeyond - word_swing) : 0;
  vocabulary.for_each([&](std::string_view token, TokenId) { joins_.add_neighbours(token); });
}

bool RunningUnigram::can_cut(Seam seam) const {
  // Two unknown characters would fuse.
  return !joins_.may_contain(seam.left, seam.right) &&
         (lattice_.spells(utf8::Encoded(seam.right).view()) ||
          lattice_.spells(utf8::Encoded(seam.left).view()));
}

/// Searches in doubles, which are as good as exact, and also keeps the runner-up at each byte.
bool RunningUnigram::add_if_clear(std::string_view piece, Buffer<TokenId>& out) const {
  struct Node {
    double best;
    double second;
    TokenId step;
    uint32_t additions;  // The most on any path to here.
  };
  constexpr double kUnreached = -std::numeric_limits<double>::infinity();
  Node nodes[kLongestClearWord + 1];
  std::fill_n(nodes, piece.size() + 1, Node{kUnreached, kUnreached, kNoToken, 0});
  nodes[0].best = 0;
  for (size_t at = 0; at < piece.size();) {
    const uint32_t first_size = utf8::decode(&piece[at]).size;
    lattice_.for_each_step(
        piece.substr(at), first_size, [&](TokenId id, size_t size, double score) {
          Node& node = nodes[at + size];
          const double sum = nodes[at].best + score;
          node.second = std::max(node.second, std::min(node.best, sum));
          node.step ^=
              (node.step ^ id) & (0 - TokenId{sum > node.best});  // No branch: it is a coin toss.
          node.best = std::max(node.best, sum);
          node.additions = std::max(node.additions, nodes[at].additions + 1);
        });
    at += first_size;
  }
  TokenId path[kLongestClearWord];
  TokenId* first = std::end(path);
  for (size_t end = piece.size(); end > 0; end = lattice_.step_start(piece, end, *first)) {
    const Node& node = nodes[end];
    const bool close = node.best - node.second <= 2 * (node.additions + 1) * kRounding;
    if (close || node.step == Lattice::kUnknownCharacter) return false;
    *--first = node.step;
  }
  out.append({first, std::end(path)});
  return true;
}

void RunningUnigram::encode(std::string_view piece, Tokens out, ModelScratch& /*scratch*/) const {
  if (piece.size() <= kLongestClearWord && add_if_clear(piece, out.ids)) return;
  utf8::for_each(piece, [&](char32_t c, std::string_view) { out.ids.push_back(kDeferred | c); });
}

bool RunningUnigram::seam_before(std::span<const TokenId> drafts, size_t i) const {
  if (i == 0 || i == drafts.size()) return true;
  const TokenId left = drafts[i - 1];
  const TokenId right = drafts[i];
  if (left >= kDeferred || right >= kDeferred) return left < kDeferred || right < kDeferred;
  const Vocabulary& vocabulary = lattice_.vocabulary();
  return !joins_.may_contain(utf8::last(vocabulary.token(left)),
                             utf8::first(vocabulary.token(right)));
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
