#include "lib/transform/record_sorter.hpp"

#include "formats/base/bytes.hpp"

namespace tokmill {

RecordSorter::RecordSorter(const MemoryBudget& budget)
    // The rest is for the program itself and its buffers.
    : words_({budget.bytes - std::min<uint64_t>(budget.bytes / 2, 24 << 20), budget.folder}, 1),
      tally_(words_.add_tally()) {}

void RecordSorter::add(uint64_t key, std::initializer_list<std::string_view> parts) {
  word_.clear();
  append_value(word_, __builtin_bswap64(key));
  append_value(word_, __builtin_bswap64(added_++));
  for (const std::string_view part : parts) word_ += part;
  tally_.add(word_, 1);
}

void RecordSorter::drain(const std::function<void(uint64_t key, std::string_view record)>& visit) {
  words_.drain(WordTable::Order::kByBytes, 1, [&](WordTable::Entry entry) {
    visit(__builtin_bswap64(load<uint64_t>(entry.word.data())),
          entry.word.substr(2 * sizeof(uint64_t)));
  });
}

}  // namespace tokmill
