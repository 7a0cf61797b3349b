#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace tokmill {

/// Best-fit decreasing: from the longest item on, each goes to the fullest row that has room for
/// it. It works on runs of rows that are alike, so its memory follows the number of distinct
/// lengths.
class BestFit {
 public:
  /// `counts` has the number of items by their length, which is from 1 to `capacity`.
  BestFit(const std::map<uint32_t, uint64_t>& counts, uint32_t capacity);

  uint64_t rows() const { return rows_; }

  /// The row of the next item of that length.
  uint64_t take_row(uint32_t length);

 private:
  struct Run {
    uint64_t first_row;
    uint64_t items;
    uint64_t items_per_row;
    uint64_t taken = 0;
  };

  std::map<uint32_t, std::vector<Run>> runs_;  // By length.
  uint64_t rows_ = 0;
};

}  // namespace tokmill
