#pragma once

#include <cstdint>
#include <string_view>

#include "formats/base/json.hpp"
#include "lib/os/file.hpp"
#include "lib/os/file_system.hpp"

namespace tokmill {

/// The CRC-32 of gzip and zlib, with the size of what it covers. Those of neighbouring stretches
/// join, so that each worker can sum its own.
struct Checksum {
  uint32_t crc32 = 0;
  uint64_t size = 0;

  static Checksum of(std::string_view bytes);
  static Checksum of(const File& file, unsigned threads = 1);
  static Checksum of(const File& file, uint64_t offset, uint64_t size);
  static Checksum of(OutputFile& file, uint64_t offset, uint64_t size);

  /// Throws an Error unless a file that an earlier run left holds these bytes at `offset`.
  void check(OutputFile& file, uint64_t offset) const;

  Json to_json() const { return Json::Object{{"size", size}, {"crc32", crc32}}; }
  static Checksum from_json(const Json& object) {
    return {uint32_t(object.at("crc32").count()), object.at("size").count()};
  }

  void append(std::string_view bytes);
  void append(Checksum next);

  bool operator==(const Checksum&) const = default;
};

}  // namespace tokmill
