#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lib/dataset/reader.hpp"

namespace tokmill {

/// The exact distribution of a dataset's sequence lengths.
class LengthStatistics {
 public:
  struct Bin {
    uint32_t shortest;
    uint32_t longest;
    uint64_t sequences;
  };

  explicit LengthStatistics(const DatasetReader& dataset);

  uint64_t ids() const { return ids_; }
  double mean() const { return sequences_ > 0 ? double(ids_) / double(sequences_) : 0; }
  /// The shortest length that at least `percent` of the sequences do not pass.
  uint32_t percentile(unsigned percent) const;
  /// Bins that double in width, from the shortest sequence's to the longest's.
  std::vector<Bin> histogram() const;

 private:
  std::map<uint32_t, uint64_t> counts_;  // By length.
  uint64_t sequences_;
  uint64_t ids_ = 0;
};

}  // namespace tokmill
