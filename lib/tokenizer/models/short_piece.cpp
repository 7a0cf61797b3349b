#include "formats/base/bytes.hpp"
#include "lib/tokenizer/models/merging.hpp"

namespace tokmill {
namespace {

using Floats = float __attribute__((vector_size(16)));

Floats lower(Floats a, Floats b) { return a < b ? a : b; }

}  // namespace

/// Always written and sometimes counted, since whether a pair merges is as good as random.
inline void ShortPiece::pair_up(uint32_t left, uint32_t right, const MergeTable& table,
                                Question*& questions) {
  const uint64_t key = MergeTable::key_of(ids_[left], ids_[right]);
  order_[left] = kNone;
  questions->lookup.key = key;
  questions->piece = this;
  questions->at = left;
  questions += table.may_have(key);
}

inline void ShortPiece::answer(const MergeTable& table, std::span<Question> questions) {
  for (Question& question : questions) question.lookup = table.begin(question.lookup.key);
  for (const auto& [lookup, piece, at] : questions) piece->set_pair(at, table.finish(lookup));
}

void ShortPiece::pair_all(const MergeTable& table, std::span<ShortPiece> pieces) {
  Question questions[2 * kMostAtoms];
  Question* end = questions;
  for (ShortPiece& piece : pieces) {
    if (piece.is_paired_) continue;
    for (uint32_t i = 0; i + 1 < piece.size_; ++i) piece.pair_up(i, i + 1, table, end);
    if (end < questions + kMostAtoms) continue;
    answer(table, {questions, end});
    end = questions;
  }
  answer(table, {questions, end});
}

inline uint32_t ShortPiece::lowest_order() const {
  const auto block_at = [&](size_t i) {
    return lower(lower(load<Floats>(order_ + i), load<Floats>(order_ + i + 4)),
                 lower(load<Floats>(order_ + i + 8), load<Floats>(order_ + i + 12)));
  };
  Floats low = block_at(0);
  for (size_t i = kBlock; i < size_; i += kBlock) low = lower(low, block_at(i));
  low = lower(low, Floats{low[2], low[3], low[0], low[1]});
  return std::bit_cast<uint32_t>(std::min(low[0], low[1]));
}

/// Of the token at `at` with the next. Appends the questions of the two new pairs. With bit 0 on
/// the left, and `at` as 3:
///
///     alive    1.11.1.1.1
///     earlier  1.1.......   its highest bit is the token before
///     later    .....1.1.1   its lowest is the token that goes
///     beyond   .......1.1   its lowest is the token after
inline void ShortPiece::make_merge(uint32_t at, const MergeTable& table, Question*& questions) {
  const uint64_t later = alive_ & (~uint64_t{1} << at);
  const uint64_t earlier = alive_ & ((uint64_t{1} << at) - 1);
  const uint64_t beyond = later & (later - 1);
  order_[std::countr_zero(later)] = kNone;
  alive_ ^= later ^ beyond;
  ids_[at] = merged_[at];
  // With no bit set, both come out as the spare place.
  const auto after = uint32_t(std::countr_zero(beyond));
  const auto before =
      uint32_t(63 - std::countl_zero(earlier | 1)) + (at == 0) * uint32_t{kMostAtoms};
  pair_up(before, at, table, questions);
  pair_up(at, after, table, questions);
}

void ShortPiece::merge(const MergeTable& table, std::span<ShortPiece> pieces) {
  pair_all(table, pieces);
  ShortPiece* active[kMostAtOnce];
  size_t count = 0;
  for (ShortPiece& piece : pieces) {
    piece.ids_[kMostAtoms] = kNoToken;
    active[count++] = &piece;
  }
  while (count > 0) {
    uint32_t places[kMostAtOnce];
    size_t unfinished = 0;
    for (ShortPiece* piece : std::span(active, count)) {
      const uint32_t best = piece->lowest_order();
      active[unfinished] = piece;
      places[unfinished] = best % kMostAtoms;
      unfinished += best < kNone;
    }
    count = unfinished;
    Question questions[2 * kMostAtOnce];
    Question* end = questions;
    for (size_t i = 0; i < count; ++i) active[i]->make_merge(places[i], table, end);
    answer(table, {questions, end});
  }
}

}  // namespace tokmill
