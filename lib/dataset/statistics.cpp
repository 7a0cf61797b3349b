#include "lib/dataset/statistics.hpp"

#include <bit>

namespace tokmill {

LengthStatistics::LengthStatistics(const DatasetReader& dataset)
    : sequences_(dataset.layout().sequences) {
  std::vector<uint64_t> short_counts(size_t{1} << 16);
  dataset.for_each_sequence(0, sequences_, [&](DatasetReader::Sequence sequence) {
    ++(sequence.length < short_counts.size() ? short_counts[sequence.length]
                                             : counts_[sequence.length]);
    ids_ += sequence.length;
  });
  for (uint32_t length = 0; length < short_counts.size(); ++length) {
    if (short_counts[length] > 0) counts_[length] = short_counts[length];
  }
}

uint32_t LengthStatistics::percentile(unsigned percent) const {
  uint64_t seen = 0;
  for (const auto& [length, count] : counts_) {
    seen += count;
    if (seen * 100 >= sequences_ * percent) return length;
  }
  return 0;
}

std::vector<LengthStatistics::Bin> LengthStatistics::histogram() const {
  std::vector<Bin> bins;
  for (const auto& [length, count] : counts_) {
    while (bins.empty() || bins.back().longest < length) {
      const uint32_t shortest = bins.empty() ? std::bit_floor(length) : bins.back().longest + 1;
      bins.push_back({shortest, shortest == 0 ? 0 : 2 * shortest - 1, 0});
    }
    bins.back().sequences += count;
  }
  return bins;
}

}  // namespace tokmill
