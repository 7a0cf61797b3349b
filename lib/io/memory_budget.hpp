#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "formats/base/strings.hpp"
#include "lib/os/file.hpp"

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

/// Bytes, with an optional K, M, G or T for powers of 1024. Nothing if the text is no such size.
inline std::optional<double> parse_size(const std::string& text) {
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  std::string unit = ascii_lower(trim(end));
  if (const size_t power = std::string_view("kmgt").find(unit[0]); power != unit.npos) {
    value = std::ldexp(value, 10 * int(power + 1));
    unit.erase(0, unit[1] == 'i' ? 2 : 1);
  }
  const bool is_size = value >= 0 && (unit.empty() || unit == "b");
  return is_size ? std::optional(value) : std::nullopt;
}

}  // namespace tokmill
