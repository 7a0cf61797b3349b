#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/dataset/reader.hpp"
#include "lib/io/checksum.hpp"

namespace tokmill {

/// What lies at a prefix, in any format. It holds no file open, so there may be thousands.
struct StoredDataset {
  /// The stems of the datasets that may lie beside the ids, each with one sequence for one of
  /// theirs.
  static constexpr std::string_view kOffsets = ".offsets";
  static constexpr std::string_view kBoundaries = ".boundaries";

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

  /// One of those beside it.
  StoredDataset layer(const std::string& stem) const;

  uint64_t ids() const;
  /// 0 if it is not known.
  uint64_t vocabulary_size() const;
  /// Throws an Error if a file does not have the size that the manifest gives.
  void check_sizes() const;
  /// The same for the index's checksum.
  void check_index_sum() const;

  std::string prefix;
  std::optional<Manifest> manifest;
  IndexLayout layout;  ///< Without an index, just the format and the type.
  std::vector<Part> parts;
  std::optional<uint32_t> index_crc32;
  std::vector<std::string> stems;  ///< Of its layers. The first is "", for the ids.

 private:
  void take_sums(const Manifest& from, const std::string& stem);
  void find_flat_parts();
};

/// Throws an Error if what was read of a part is not what the manifest says.
void check_sum(const StoredDataset::Part& part, Checksum found);

}  // namespace tokmill
