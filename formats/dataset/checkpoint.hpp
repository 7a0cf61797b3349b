#pragma once

#include <string>
#include <string_view>

#include "formats/base/json.hpp"

namespace tokmill {

/// PREFIX.checkpoint: how far an unfinished job has got. It is a line of JSON, then a line with
/// the hash of that.
struct Checkpoint {
  static constexpr uint64_t kFormatVersion = 1;
  /// How the file starts, in every version.
  static constexpr std::string_view kStart = R"({"format_version")";

  Json job;  ///< All that bears on the output. Only the same job may go on from here.
  Json state;

  std::string dump() const;
  /// Throws an Error if the text is damaged, or of a later format.
  static Checkpoint parse(std::string_view text);
};

}  // namespace tokmill
