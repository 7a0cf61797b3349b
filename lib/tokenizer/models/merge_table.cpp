#include "lib/tokenizer/models/merge_table.hpp"

#include "lib/os/table.hpp"

namespace tokmill {

MergeTable::MergeTable(std::span<const spec::Merge> merges) {
  constexpr size_t kMergesPerWord = 5;
  std::vector<uint64_t> filter(merges.size() / kMergesPerWord + 1);
  for (const spec::Merge& merge : merges) {
    const uint64_t hash = hash_of(key_of(merge.left, merge.right));
    filter[place_of(hash, filter.size())] |=
        uint64_t{1} << first_bit_of(hash) | uint64_t{1} << second_bit_of(hash);
  }
  filter_ = freeze(std::move(filter));

  Table<Bucket> table(merges.size() / 2 + 1);
  Bucket* buckets = table.data();
  buckets_ = freeze(std::move(table));
  const auto begin_at = [&](size_t i) { return begin(key_of(merges[i].left, merges[i].right)); };
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < merges.size(); ++i) {
    if (i + kAhead < merges.size()) begin_at(i + kAhead);
    for (auto [key, place] = begin_at(i);; place = next(place)) {
      Bucket& bucket = buckets[place - buckets];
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
