#pragma once

#include "lib/io/memory_budget.hpp"
#include "lib/train/word_counter.hpp"

namespace tokmill {

/// Sorts records by their keys, within a budget.
class RecordSorter {
 public:
  explicit RecordSorter(const MemoryBudget& budget);

  /// Of records with one key, the earlier comes first.
  void add(uint64_t key, std::initializer_list<std::string_view> parts);
  void drain(const std::function<void(uint64_t key, std::string_view record)>& visit);

 private:
  WordCounter words_;  // Each is a record, after its key and its number.
  WordCounter::Tally& tally_;
  uint64_t added_ = 0;
  std::string word_;
};

}  // namespace tokmill
