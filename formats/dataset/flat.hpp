#pragma once

#include <string>

#include "formats/dataset/index.hpp"

/// The formats without an index: a header of fixed size, then the ids.
namespace tokmill {

/// Empty for a format that has none. Throws an Error if the format cannot hold so many ids.
std::string flat_header(DatasetFormat format, IdType type, uint64_t ids);

inline size_t header_size(DatasetFormat format) {
  return flat_header(format, IdType::kUint16, 0).size();
}

}  // namespace tokmill
