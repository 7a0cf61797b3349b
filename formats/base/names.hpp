#pragma once

#include <cassert>
#include <iterator>
#include <string_view>

/// Each enumeration that users spell has one table, whose rows have a `value`, its `name`, and any
/// properties. Flags, manifests and Python all go by that table.
namespace tokmill {

/// The row of a table without further properties.
template <typename Enum>
struct Named {
  Enum value;
  std::string_view name;
  bool is_offered = true;  ///< As a choice of its option.
};

template <typename Row, size_t Size>
constexpr const Row& row_of(const Row (&table)[Size], decltype(Row::value) value) {
  const Row* row = table;
  while (row->value != value) {
    ++row;
    assert(row != std::end(table) && "every value has a row");
  }
  return *row;
}

/// Null if there is none.
template <typename Row, size_t Size>
constexpr const Row* row_named(const Row (&table)[Size], std::string_view name) {
  for (const Row& row : table) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace tokmill
