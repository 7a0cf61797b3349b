#pragma once

#include <cstdint>

#include "formats/base/json.hpp"
#include "lib/corpus/documents.hpp"

namespace tokmill {

/// A count, by its name in manifests.
struct Counter {
  std::string_view name;
  uint64_t* value;
};

struct CorpusCounts {
  uint64_t bytes = 0;  ///< After decompression.
  uint64_t empty_documents = 0;
  uint64_t skipped_records = 0;
  uint64_t repaired_records = 0;
  uint64_t ignored_files = 0;
  std::optional<uint64_t> filtered_records;  ///< If there is a filter.
  FieldsSeen fields_seen;
  FieldSet fields_in_input = 0;  ///< Those that the input which is being read has had.
  bool has_documents = false;    ///< Sound ones, in this run. It is not stored.

  /// Sets the members by which manifests and results give them.
  void add_to(Json& object) const;
  static CorpusCounts from_json(const Json& object);
  /// Those same members.
  std::vector<Counter> counters();
};

/// A place between two documents, and what came before it.
struct CorpusPosition {
  size_t input = 0;
  ReadPoint point;        ///< In that input.
  uint64_t lines = 0;     ///< Of that input, or of its member.
  uint64_t raw_size = 0;  ///< Of all inputs, on disk.
  CorpusCounts counts;

  Json to_json() const;
  static CorpusPosition from_json(const Json& object);
};

}  // namespace tokmill
