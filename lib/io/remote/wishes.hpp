#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace tokmill {

/// A byte of one of a job's files, which are numbered in reading order.
using Spot = std::pair<size_t, uint64_t>;

/// Some bytes that are going to be read.
class Wishes {
 public:
  /// From the spot to `end` in its file.
  void add(Spot begin, uint64_t end) {
    remove(begin, end);
    if (begin.second < end) ends_[begin] = end;
  }

  void remove(Spot begin, uint64_t end) {
    const Spot after{begin.first, end};
    split_at(begin);
    split_at(after);
    ends_.erase(ends_.lower_bound(begin), ends_.lower_bound(after));
  }

  std::optional<Spot> first() const {
    return ends_.empty() ? std::nullopt : std::optional(ends_.begin()->first);
  }

  /// Where the range that has the spot ends. Nothing if there is none.
  std::optional<uint64_t> end_of(Spot spot) const {
    const auto later = ends_.upper_bound(spot);
    if (later == ends_.begin()) return std::nullopt;
    const auto& [begin, end] = *std::prev(later);
    return begin.first == spot.first && spot.second < end ? std::optional(end) : std::nullopt;
  }

 private:
  void split_at(Spot spot) {
    const std::optional<uint64_t> end = end_of(spot);
    if (!end) return;
    std::prev(ends_.upper_bound(spot))->second = spot.second;
    ends_[spot] = *end;
  }

  std::map<Spot, uint64_t> ends_;  // Of ranges that do not overlap, by where they begin.
};

}  // namespace tokmill
