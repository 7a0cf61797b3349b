#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace tokmill {

/// Sorts in place, by `digit(value, depth)` for each depth below `depths` and then by `less`. The
/// digits are bytes, and must never contradict `less`.
template <typename T, typename Digit, typename Less>
void radix_sort(std::span<T> values, unsigned depth, unsigned depths, Digit digit, Less less) {
  constexpr size_t kFew = 48;
  if (values.size() <= kFew || depth == depths)
    return std::sort(values.begin(), values.end(), less);
  std::array<size_t, 256> ends{};
  for (const T& value : values) ++ends[digit(value, depth)];
  std::array<size_t, 256> next{};
  for (size_t i = 1; i < ends.size(); ++i) ends[i] += next[i] = ends[i - 1];

  // Each sweep sends every value that it meets to its own bucket, and does not wait to see what
  // comes back, so the swaps overlap.
  for (bool is_done = false; !is_done;) {
    is_done = true;
    for (size_t i = 0; i < ends.size(); ++i) {
      for (size_t at = next[i]; at < ends[i]; ++at)
        std::swap(values[at], values[next[digit(values[at], depth)]++]);
      is_done &= next[i] == ends[i];
    }
  }
  for (size_t begin = 0; const size_t end : ends) {
    if (end - begin > 1)
      radix_sort(values.subspan(begin, end - begin), depth + 1, depths, digit, less);
    begin = end;
  }
}

}  // namespace tokmill
