#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/json.hpp"
#include "formats/dataset/index.hpp"

namespace tokmill {

/// PREFIX.manifest.json: how a dataset was made, and what it should hold.
struct Manifest {
  static constexpr std::string_view kSuffix = ".manifest.json";
  static constexpr uint64_t kFormatVersion = 1;

  struct Output {
    std::string suffix;  ///< What follows the prefix in the file's name.
    uint64_t size = 0;
    uint32_t crc32 = 0;
  };

  Json tokenizer;
  Json options;
  Json inputs;
  Json counts;
  std::vector<Output> outputs;
  Json shard;         ///< Null unless it is one.
  Json::Array steps;  ///< What was done to it since it was encoded.

  /// Null if there is no such output.
  const Output* find(std::string_view suffix) const;

  std::string dump() const;
  /// Throws an Error if the text is no manifest, or one of a later format.
  static Manifest parse(std::string_view text);
};

DatasetFormat format_of(const Manifest& manifest);

}  // namespace tokmill
