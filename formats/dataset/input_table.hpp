#pragma once

#include <string>
#include <vector>

#include "formats/base/json.hpp"

namespace tokmill {

/// What each input has added to a dataset's counts, in order. So it tells where the input's
/// documents lie. There may be millions, so each is stored as one short string.
struct InputTable {
  /// This one is no count. It has a bit for each field that the options name and the input has.
  static constexpr std::string_view kFields = "fields";

  struct Row {
    /// It stands for the input's name and version. For a shard's part of one, "@BEGIN-END" follows.
    std::string key;
    std::vector<uint64_t> values;  ///< One for each of the counts.
  };

  std::vector<std::string> counts;  ///< Their names.
  std::vector<Row> rows;

  /// Throws an Error if the table has no such count.
  size_t column(std::string_view count) const;
  /// Adds the rows of the next shard, and joins the parts of a file.
  void append_shard(const InputTable& next);

  Json to_json() const;
  /// Throws an Error if it is malformed.
  static InputTable from_json(const Json& object);
};

}  // namespace tokmill
