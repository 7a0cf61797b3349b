#include "lib/models/merge_table.hpp"

#include <algorithm>

namespace tokmill {

MergeTable::MergeTable(std::span<const spec::Merge> merges) : buckets_(merges.size() * 2 / 3 + 1) {
  TokenId highest = 0;
  for (const spec::Merge& merge : merges) highest = std::max(highest, merge.left);
  followers_.resize(size_t{highest} + 2);
  for (const spec::Merge& merge : merges) followers_[merge.left] |= bit_of(merge.right);

  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < merges.size(); ++i) {
    if (i + kAhead < merges.size()) begin(merges[i + kAhead].left, merges[i + kAhead].right);
    for (auto [key, place] = begin(merges[i].left, merges[i].right);; place = next(place)) {
      Bucket& bucket = buckets_[size_t(place - buckets_.data())];
      size_t way = 0;
      while (way < kWays && bucket.keys[way] != 0 && bucket.keys[way] != key) ++way;
      if (way == kWays) continue;
      bucket.keys[way] = key;
      bucket.merges[way] = {merges[i].rank, merges[i].merged};
      break;
    }
  }
}

}  // namespace tokmill
