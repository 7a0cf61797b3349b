#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/dataset/layers.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/io/checksum.hpp"

namespace tokmill {

/// What lies at a prefix, in any format. It holds no file open, so there may be thousands.
struct StoredDataset {
  /// A file with ids.
  struct Part {
    std::string path;
    uint64_t offset;                ///< Of the first id.
    uint64_t size;                  ///< From there on.
    std::optional<uint32_t> crc32;  ///< Of those bytes, if the manifest has it.
  };

  /// `path` is a prefix, or one of its files. A format without an index needs its manifest. Throws
  /// an Error if a header is damaged.
  explicit StoredDataset(const std::string& path);

  /// One of its layers, as a dataset.
  StoredDataset open(const Layer& layer) const;
  bool has(const Layer& layer) const { return std::count(layers.begin(), layers.end(), layer) > 0; }

  uint64_t ids() const;
  /// 0 if it is not known.
  uint64_t vocabulary_size() const;
  /// Throws an Error if a file does not have the size that the manifest gives.
  void check_sizes() const;
  /// The same for the index's checksum.
  void check_index_sum(unsigned threads) const;

  std::string prefix;
  std::string url;  ///< If it is a copy of what lies there.
  std::optional<Manifest> manifest;
  IndexLayout layout;       ///< Without an index, just the format and the type.
  std::vector<Part> parts;  ///< None for a foreign format.
  std::optional<uint32_t> index_crc32;
  std::vector<Layer> layers{kIdsLayer};

 private:
  void take_sums(const Manifest& from, const std::string& stem);
  void find_flat_parts();
};

/// Throws an Error if what was read of a part is not what the manifest says.
void check_sum(const StoredDataset::Part& part, Checksum found);

}  // namespace tokmill
