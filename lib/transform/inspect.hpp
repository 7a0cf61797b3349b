#pragma once

#include <optional>
#include <string>

#include "formats/dataset/manifest.hpp"
#include "lib/dataset/statistics.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

/// A fairseq dictionary, and how well it fits a dataset.
struct DictionaryFit {
  std::string path;
  size_t symbols = 0;
  uint64_t unknown_tokens = 0;
};

struct Inspection {
  std::string prefix;
  IndexLayout layout;
  uint64_t data_size = 0;
  LengthStatistics lengths;
  std::optional<Manifest> manifest;  ///< Nothing if there is none, or it cannot be read.
  std::optional<DictionaryFit> dictionary;
};

/// Reads the index, and warns of what is amiss beside it. With a `dictionary` it reads all the ids
/// too, counts the unknown ones, and throws an Error for one that the dictionary lacks.
Inspection inspect(const std::string& prefix, std::optional<DictionaryFit> dictionary,
                   const RunOptions& run);

}  // namespace tokmill
