#pragma once

#include <cstdint>
#include <string_view>

#include "lib/io/file.hpp"

namespace tokmill {

/// The CRC-32 of gzip and zlib, with the size of what it covers. Those of neighbouring stretches
/// join, so that each worker can sum its own.
struct Checksum {
  uint32_t crc32 = 0;
  uint64_t size = 0;

  static Checksum of(std::string_view bytes);
  static Checksum of(const File& file);

  void append(std::string_view bytes);
  void append(Checksum next);

  bool operator==(const Checksum&) const = default;
};

}  // namespace tokmill
