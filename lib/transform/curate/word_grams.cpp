#include "lib/transform/curate/word_grams.hpp"

#include "formats/base/byte_mask.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

constexpr uint64_t kSumFactor = 0x9E3779B97F4A7C15;

uint64_t fold_product(uint64_t a, uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return uint64_t(product) ^ uint64_t(product >> 64);
}

/// kPadding bytes follow the word, which has neither a space nor a NUL.
uint64_t hash_word(const char* word, size_t size) {
  constexpr size_t kShort = 32;
  // From `kShort - size` on, it keeps that many bytes.
  static constexpr auto kMasks = [] {
    std::array<uint8_t, 2 * kShort> masks{};
    std::fill_n(masks.begin(), kShort, 0xFF);
    return masks;
  }();
  if (size > kShort) [[unlikely]]
    return hash_bytes({word, size});
  // Each has a space in it, so that no word can make a factor 0.
  constexpr uint64_t kSalts[] = {0xA0761D6478BD6420, 0xE7037ED1A0B420DB, 0x8EBC6AF09C2086E3,
                                 0x589965CC20374CC3};
  const auto part = [&](size_t i) {
    return (load<uint64_t>(word + 8 * i) & load<uint64_t>(&kMasks[kShort - size + 8 * i])) ^
           kSalts[i];
  };
  return fold_product(part(0), part(1)) + fold_product(part(2), part(3));
}

/// So that every bit of a run's hash depends on all of its sum.
uint64_t finish_run(uint64_t sum) { return fold_product(sum, 0xD6E8FEB86659FD93); }

}  // namespace

WordGrams::WordGrams(size_t n, Punctuation punctuation) : n_(n), punctuation_(punctuation) {
  assert(n >= 1 && n <= kMostWords);
  for (size_t i = 0; i < n; ++i) power_ *= kSumFactor;
}

void WordGrams::restart() {
  has_ended_ = false;
  count_ = 0;
  folded_.recycle();
  earlier_.clear();
  sums_.clear();
  sums_.push_back(0);
}

/// Keeps of the last piece only what later runs need.
void WordGrams::carry_over() {
  constexpr size_t kMostSpelled = 200;
  const size_t words = edges_.size() / 2;
  for (size_t i = words - std::min(words, n_ - 1); i < words; ++i)
    earlier_.push_back(utf8::repair(word(i).substr(0, kMostSpelled)));
  earlier_.erase(earlier_.begin(), earlier_.end() - ptrdiff_t(std::min(earlier_.size(), n_ - 1)));
  sums_.erase_front(sums_.size() - earlier_.size() - 1);
  if (split_ > 0) folded_.erase_front(split_);
}

std::span<const uint64_t> WordGrams::add(std::string_view piece, bool is_last) {
  if (has_ended_) restart();
  if (!folded_.empty()) carry_over();
  has_ended_ = is_last;
  const size_t unfinished = folded_.size();
  fold_words(piece, punctuation_, folded_);
  if (is_last) folded_.push_back(' ');
  const size_t last_space = view(folded_).substr(unfinished).rfind(' ');
  split_ = last_space == std::string_view::npos ? 0 : unfinished + last_space + 1;
  find_edges(split_);

  const size_t words = edges_.size() / 2;
  count_ += words;
  uint64_t sum = sums_.back();
  uint64_t* sums = sums_.room_for(words);
  const uint64_t* edges = edges_.data();
  const char* text = folded_.data();
  for (size_t i = 0; i < words; ++i) {
    sum = sum * kSumFactor + hash_word(text + edges[2 * i], edges[2 * i + 1] - edges[2 * i]);
    sums[i] = sum;
  }
  sums_.set_end(sums + words);

  runs_.resize(sums_.size() - std::min(sums_.size(), n_));
  const uint64_t* before = sums_.data();
  const size_t n = n_;
  const uint64_t power = power_;
  for (uint64_t& run : runs_) {
    run = finish_run(before[n] - before[0] * power);
    ++before;
  }
  return runs_;
}

/// A space comes before the `limit`, unless that is 0.
void WordGrams::find_edges(size_t limit) {
  constexpr size_t kBlock = 64;
  edges_.clear();
  uint64_t ends_in_word = 0;
  for (size_t at = 0; at < limit; at += kBlock) {
    uint64_t in_word = ~byte_mask(&folded_[at], [](Bytes16 bytes) { return bytes == ' '; });
    if (limit - at < kBlock) in_word &= (uint64_t{1} << (limit - at)) - 1;
    uint64_t* to = edges_.room_for(kBlock);
    for (uint64_t bits = in_word ^ (in_word << 1 | ends_in_word); bits != 0; bits &= bits - 1)
      *to++ = at + size_t(std::countr_zero(bits));
    edges_.set_end(to);
    ends_in_word = in_word >> 63;
  }
  assert(edges_.size() % 2 == 0);
}

std::string_view WordGrams::word(size_t index) const {
  return view(folded_).substr(edges_[2 * index], edges_[2 * index + 1] - edges_[2 * index]);
}

std::string WordGrams::spell(size_t run) const {
  std::vector<std::string_view> words;
  for (size_t i = run; i < run + n_; ++i)
    words.push_back(i < earlier_.size() ? std::string_view(earlier_[i])
                                        : word(i - earlier_.size()));
  return join(words, " ");
}

uint64_t WordGrams::hash_of_all() const {
  assert(has_ended_ && count_ < n_);
  return finish_run(sums_.back());
}

}  // namespace tokmill
