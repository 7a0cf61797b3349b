#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace tokmill {

/// Gives each distinct value a number, in the order that they first come. A loop up to size() that
/// numbers the successors of each value is a breadth-first search.
template <typename Value>
class Numbering {
 public:
  uint32_t number(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, size());
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }

  /// It stays valid as more are numbered.
  const Value& operator[](uint32_t number) const { return *values_[number]; }
  uint32_t size() const { return uint32_t(values_.size()); }

 private:
  std::map<Value, uint32_t> numbers_;
  std::vector<const Value*> values_;
};

}  // namespace tokmill
