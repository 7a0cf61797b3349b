#pragma once

#include <cstdint>

#include "formats/base/json.hpp"

namespace tokmill {

struct CorpusCounts {
  uint64_t bytes = 0;  ///< After decompression.
  uint64_t empty_documents = 0;
  uint64_t skipped_records = 0;
  uint64_t repaired_records = 0;
  uint64_t ignored_files = 0;

  /// Sets the members by which manifests and results give them.
  void add_to(Json& object) const;
  static CorpusCounts from_json(const Json& object);
};

/// A place between two documents, and what came before it.
struct CorpusPosition {
  size_t input = 0;
  uint64_t offset = 0;    ///< As in Shard::next_offset.
  uint64_t lines = 0;     ///< Of that input.
  uint64_t raw_size = 0;  ///< Of all inputs, on disk.
  CorpusCounts counts;

  Json to_json() const;
  static CorpusPosition from_json(const Json& object);
};

}  // namespace tokmill
