#include "lib/dataset/range_dealer.hpp"

#include "lib/io/turns.hpp"

namespace tokmill {

uint64_t RangeDealer::bytes_before(uint64_t document) const {
  constexpr uint64_t kForSequence = 12;
  uint64_t bytes = 0;
  for (const DatasetReader& layer : layers_) {
    const DocumentExtent start = find_start(layer, document);
    bytes += document * sizeof start + start.first_sequence * kForSequence;
    if (counts_ids_) bytes += start.offset;
  }
  return bytes;
}

bool RangeDealer::next(Dealt& dealt) {
  if (has_ended_) return false;
  const uint64_t before = bytes_before(next_);
  const auto fits = [&](uint64_t count) {
    return bytes_before(next_ + count) - before <= kMostBytes;
  };
  uint64_t count = std::min(2 * last_count_ + 8, end_ - next_);
  while (count > 1 && !fits(count)) count = count * 2 / 3;
  dealt = {{next_, next_ + count}, count == 1 && !fits(1)};
  last_count_ = count;
  next_ += count;
  has_ended_ = next_ == end_;
  return true;
}

void check_index(const DatasetReader& dataset, unsigned threads) {
  RangeDealer dealer({&dataset, 1}, false);
  take_turns(threads, [&](Seat& seat) {
    RangeDealer::Dealt dealt;
    while (seat.take([&] { return dealer.next(dealt); }))
      DocumentScanner(dataset, dealt.range).check_rest();
  });
}

}  // namespace tokmill
