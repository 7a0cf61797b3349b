#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/pipeline/run_options.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

struct PackOptions {
  TransformOptions common;
  uint64_t length = 0;
  std::optional<uint64_t> pad_id;  ///< Without one, rows are left short.
};

struct PackResult {
  Manifest manifest;
  uint64_t rows = 0;
  uint64_t padding = 0;  ///< The places in rows that no document fills.
  uint64_t packed_documents = 0;
  uint64_t split_documents = 0;
  uint64_t empty_documents = 0;
};

/// Writes a sequence for each row, and beside them where each row's documents begin and end.
PackResult pack(const PackOptions& options, const RunOptions& run);

}  // namespace tokmill
