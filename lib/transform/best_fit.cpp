#include "lib/transform/best_fit.hpp"

#include <algorithm>
#include <cassert>

#include "formats/base/error.hpp"

namespace tokmill {

BestFit::BestFit(const std::map<uint32_t, uint64_t>& counts, uint32_t capacity) {
  // By their room and their first: how many rows. Those not yet begun are one endless run.
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> open{{{capacity, 0}, UINT64_MAX}};
  for (auto entry = counts.rbegin(); entry != counts.rend(); ++entry) {
    const uint32_t length = entry->first;
    assert(length > 0 && length <= capacity);
    for (uint64_t items = entry->second; items > 0;) {
      const auto best = open.extract(open.lower_bound({length, 0}));
      const auto [room, first] = best.key();
      // A row that gets an item stays the best fit for as long as it fits at all.
      const uint64_t per_row = std::min(room / length, items);
      const uint64_t rows = std::min(best.mapped(), items / per_row);
      if (rows < best.mapped()) open[{room, first + rows}] = best.mapped() - rows;
      if (room > per_row * length) open[{room - per_row * length, first}] = rows;
      runs_[length].push_back({first, rows * per_row, per_row});
      items -= rows * per_row;
      rows_ = std::max(rows_, first + rows);
    }
  }
}

uint64_t BestFit::take_row(uint32_t length) {
  std::vector<Run>& runs = runs_[length];
  if (runs.empty()) throw Error("the dataset changed while it was read");
  Run& run = runs.back();
  const uint64_t row = run.first_row + run.taken / run.items_per_row;
  ++run.taken;
  if (run.taken == run.items) runs.pop_back();
  return row;
}

}  // namespace tokmill
