#include "lib/models/merge_table.hpp"

#include <bit>

namespace tokmill {

MergeTable::MergeTable(std::span<const spec::Merge> merges)
    : slots_(std::bit_ceil(2 * merges.size() + 2)), shift_(64 - std::countr_zero(slots_.size())) {
  for (const spec::Merge& merge : merges) {
    const uint64_t key = key_of(merge.left, merge.right);
    slots_[slot_of(key)] = {key, {merge.rank, merge.merged}};
  }
}

}  // namespace tokmill
