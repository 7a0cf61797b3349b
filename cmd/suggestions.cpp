#include "cmd/suggestions.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace tokmill::cmd {
namespace {

/// Levenshtein's: how many characters must be added, removed or replaced.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(above.begin(), above.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j)
      row[j + 1] = std::min({above[j + 1] + 1, row[j] + 1, above[j] + (a[i] != b[j])});
    above.swap(row);
  }
  return above.back();
}

}  // namespace

std::string suggest(std::string_view typed, std::span<const std::string> names) {
  constexpr size_t kFarthest = 2;
  constexpr size_t kShortestStart = 5;
  std::string best;
  size_t best_distance = kFarthest + 1;
  for (const std::string& name : names) {
    const bool starts_it = typed.size() >= kShortestStart && name.starts_with(typed);
    const size_t distance = starts_it ? std::min(kFarthest, name.size() - typed.size())
                                      : edit_distance(typed.substr(0, 64), name);
    if (distance == 0 || distance >= best_distance || 2 * distance > typed.size()) continue;
    best = name;
    best_distance = distance;
  }
  return best.empty() ? "" : " (did you mean " + best + "?)";
}

}  // namespace tokmill::cmd
