#pragma once

#include <string>
#include <vector>

#include "lib/corpus/options.hpp"
#include "lib/corpus/table/csv_rows.hpp"

namespace tokmill {

/// What the start of a CSV file says of the rest. In a file without a header, columns are named by
/// their numbers.
struct CsvHeader {
  /// It is sought in this many bytes and lines.
  static constexpr size_t kReach = size_t{1} << 20;
  static constexpr uint32_t kMostTitleLines = 20;

  CsvDialect dialect;
  std::vector<std::string> names;
  size_t width = 0;             ///< As in CsvRow.
  std::vector<size_t> columns;  ///< For each key, or none if one is missing.

  uint32_t line = 0;         ///< How many come before it.
  bool has_title = false;    ///< Not all of those are empty.
  bool may_be_data = false;  ///< The row above looks no less like a header.

  uint64_t data_offset = 0;
  uint32_t data_line = 0;
};

/// Finds the delimiter and the header in a file's first kReach bytes. Throws an Error that names
/// the option to pass if it has no column for a key, or if the header is in doubt.
CsvHeader find_csv_header(const InputOptions& options, InputFormat format, std::string_view head);

}  // namespace tokmill
