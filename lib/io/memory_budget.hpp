#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "lib/io/file.hpp"

namespace tokmill {

/// How much a job may hold in memory, and where it puts the rest.
struct MemoryBudget {
  uint64_t bytes = uint64_t{256} << 20;
  std::string folder;  ///< Empty until settled.

  /// The same, with the folder of the `output` unless one was chosen. /tmp is often memory itself.
  MemoryBudget beside(const std::string& output) const {
    if (!folder.empty()) {
      File::temporary(folder);  // Better to fail now than hours in.
      return *this;
    }
    if (output == "-") return {bytes, temporary_folder()};
    return {bytes, std::filesystem::absolute(output).parent_path()};
  }

  MemoryBudget part(uint64_t divisor) const { return {bytes / divisor, folder}; }
};

/// A size as --memory takes it, rounded up.
inline std::string spell_size(uint64_t bytes) {
  const uint64_t mebibytes = (bytes + (1 << 20) - 1) >> 20;
  return mebibytes % 1024 == 0 ? std::to_string(mebibytes >> 10) + 'G'
                               : std::to_string(mebibytes) + 'M';
}

}  // namespace tokmill
