#include "lib/tokenizer/models/lattice.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {

namespace {

std::vector<Trie::Entry> matched_tokens(const spec::Unigram& unigram,
                                        const Vocabulary& vocabulary) {
  std::vector<Trie::Entry> entries;
  for (TokenId id = 0; id < unigram.scores.size(); ++id)
    entries.push_back({vocabulary.token(id), id});
  for (const TokenId id : unigram.never_matched) entries[id].key = {};
  return entries;
}

double find_largest_step(const spec::Unigram& unigram) {
  double largest = std::abs(unigram.unknown_score);
  for (const double score : unigram.scores) largest = std::max(largest, std::abs(score));
  return largest;
}

}  // namespace

Lattice::Lattice(const spec::Unigram& unigram, const Vocabulary& vocabulary, TableStore& store)
    : vocabulary_(vocabulary),
      tokens_(store.keep([&] { return Trie(matched_tokens(unigram, vocabulary)); })),
      joins_(store.keep([&] { return PairFilter::of(matched_tokens(unigram, vocabulary)); })),
      scores_(store.keep([&] { return freeze(unigram.scores); })),
      unknown_score_(unigram.unknown_score),
      largest_step_(store.keep([&] { return find_largest_step(unigram); })),
      unknown_(unigram.unknown),
      looks_up_unknown_(!unigram.running_float_score),
      fallback_(vocabulary, unigram.byte_fallback) {}

template <typename Visit>
[[gnu::always_inline]] inline void Lattice::for_each_step(std::string_view text,
                                                          uint32_t first_size,
                                                          Visit&& visit) const {
  bool spelled = false;
  tokens_.for_each_prefix(text, [&](Trie::Match match) {
    spelled |= match.size == first_size;
    visit(match.value, match.size, scores_[match.value]);
  });
  if (!spelled) visit(kUnknownCharacter, first_size, unknown_score_);
}

/// A text that spells the unknown token itself fuses like unknown characters.
bool Lattice::is_always_known(char32_t c) const {
  const utf8::Encoded character(c);
  const std::string_view unknown = vocabulary_.token(unknown_);
  return tokens_.longest_prefix(character.view()).size > 0 &&
         !unknown.starts_with(character.view()) && !unknown.ends_with(character.view());
}

size_t Lattice::step_start(std::string_view text, size_t end, TokenId step) const {
  return step == kUnknownCharacter ? utf8::previous(text, end)
                                   : end - vocabulary_.token(step).size();
}

template <typename Score>
void Lattice::find_best_path(std::string_view text, Score& score, Score rebase_beyond,
                             ModelScratch& scratch) const {
  // The last step of the best path to each byte. Its sum matters only for a token's length ahead,
  // so the sums share a ring.
  Buffer<TokenId>& steps = scratch.symbols;
  steps.resize(text.size() + 1);
  std::fill(steps.begin(), steps.end(), kNoToken);
  const size_t reach = std::max<size_t>(vocabulary_.longest_token(), 4);
  const size_t ring = std::bit_ceil(reach + 1) - 1;
  scratch.scores.resize(ring + 1);
  double* sums = scratch.scores.data();
  sums[0] = score;
  for (size_t at = 0; at < text.size();) {
    auto here = Score(sums[at & ring]);
    if (std::abs(here) > rebase_beyond) [[unlikely]] {
      for (size_t i = at + 1; i <= std::min(at + reach, text.size()); ++i) {
        if (steps[i] != kNoToken) sums[i & ring] = Score(sums[i & ring]) - here;
      }
      here = 0;
    }
    const uint32_t first_size = utf8::decode(&text[at]).size;
    for_each_step(text.substr(at), first_size, [&](TokenId id, size_t size, double step_score) {
      const Score sum = here + Score(step_score);
      if (steps[at + size] != kNoToken && sum <= sums[(at + size) & ring]) return;
      steps[at + size] = id;
      sums[(at + size) & ring] = sum;
    });
    at += first_size;
  }
  score = Score(sums[text.size() & ring]);

  // Gathers the path at the end of the array, behind the walk, then moves it to the front.
  TokenId* path = steps.end();
  for (size_t end = text.size(); end > 0; end = step_start(text, end, *path)) *--path = steps[end];
  steps.set_end(std::copy(path, steps.end(), steps.begin()));
}

template void Lattice::find_best_path(std::string_view, float&, float, ModelScratch&) const;
template void Lattice::find_best_path(std::string_view, double&, double, ModelScratch&) const;

/// Searches in doubles from zero, and also keeps the runner-up at each byte.
bool Lattice::find_clear_path(std::string_view text, double rounding, ModelScratch& scratch) const {
  struct Node {
    double best;
    double second;
    TokenId step;
    uint32_t additions;  // The most on any path to here.
  };
  constexpr size_t kLongestText = 1024;
  constexpr double kUnreached = -std::numeric_limits<double>::infinity();
  if (text.size() > kLongestText) return false;
  Node nodes[kLongestText + 1];
  std::fill_n(nodes, text.size() + 1, Node{kUnreached, kUnreached, kNoToken, 0});
  nodes[0].best = 0;
  for (size_t at = 0; at < text.size();) {
    const uint32_t first_size = utf8::decode(&text[at]).size;
    const Node here = nodes[at];
    for_each_step(text.substr(at), first_size, [&](TokenId id, size_t size, double score) {
      Node& node = nodes[at + size];
      const double sum = here.best + score;
      node.second = std::max(node.second, std::min(node.best, sum));
      node.step = either(sum > node.best, id, node.step);
      node.best = std::max(node.best, sum);
      node.additions = std::max(node.additions, here.additions + 1);
    });
    at += first_size;
  }
  Buffer<TokenId>& path = scratch.symbols;
  path.clear();
  for (size_t end = text.size(); end > 0; end = step_start(text, end, path.back())) {
    const Node& node = nodes[end];
    // A sum that has overflowed makes the lead NaN, which is not clear either.
    const bool clear = node.best - node.second > 2 * (node.additions + 1) * rounding;
    if (!clear) return false;
    path.push_back(node.step);
  }
  std::reverse(path.begin(), path.end());
  return true;
}

void Lattice::emit(std::string_view text, std::span<const TokenId> path, Tokens out) const {
  uint32_t known_end = 0;
  uint32_t at = 0;
  for (const TokenId step : path) {
    const uint32_t start = at;
    at += step == kUnknownCharacter ? utf8::decode(&text[at]).size
                                    : uint32_t(vocabulary_.token(step).size());
    if (step == kUnknownCharacter || step == unknown_) continue;
    if (known_end < start) emit_unknown(text, {known_end, start}, out);
    out.add(step, {start, at});
    known_end = at;
  }
  if (known_end < at) emit_unknown(text, {known_end, at}, out);
}

void Lattice::emit_unknown(std::string_view text, Span span, Tokens out) const {
  const std::string_view bytes = slice(text, span);
  if (unknown_ == kNoToken)
    throw Error("{} needs an unknown token, and the model has none", quote(bytes));
  // The search has just walked these bytes, so the trie is in the cache and the vocabulary is not.
  const Trie::Match known = looks_up_unknown_ ? tokens_.longest_prefix(bytes) : Trie::Match{};
  const TokenId whole = known.size == bytes.size() ? known.value : kNoToken;
  if (whole == kNoToken && fallback_.spells(bytes)) {
    for (const char byte : bytes) out.add(fallback_.id_of(byte), span);
  } else {
    out.add(whole != kNoToken ? whole : unknown_, span);
  }
}

}  // namespace tokmill
