#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/corpus/fields/filter.hpp"

namespace tokmill {

/// Some of FieldOptions::names(), with a bit for each.
using FieldSet = uint64_t;

/// What is done with a record's fields, besides taking its text from one.
struct FieldOptions {
  static constexpr size_t kMost = 63;

  std::shared_ptr<const Filter> filter;
  std::vector<std::string> kept;
  std::vector<std::string> joined;  ///< If there are any, these make the text.
  std::optional<std::string> separator;

  std::string_view between_joined() const {
    return separator ? std::string_view(*separator) : "\n\n";
  }

  bool is_used() const { return filter != nullptr || !kept.empty() || !joined.empty(); }

  /// Each once, and the filter's first. Throws a UsageError if there are too many.
  std::vector<std::string> names() const;
  /// Those of the names that are not in the set.
  std::vector<std::string> names_beyond(FieldSet seen) const;
};

/// For an error at the end of a job. `others` lists some fields that there are.
std::string describe_unseen_field(const std::string& name, const std::string& others);

}  // namespace tokmill
