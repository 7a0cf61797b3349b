#pragma once

#include <optional>
#include <string>

#include "formats/base/frozen.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

/// A hash of many bytes, on several threads. It is only for caches, and may change.
uint64_t hash_in_parallel(std::string_view bytes, unsigned threads);

/// A folder of files that can be made again, each under a key. Any number of processes may share
/// it. No failure is an error: it is told as a detail, and the caller does without.
///
/// A file is its contents, then a checksum of them and of its key. It is written under another name
/// and renamed, and never changed. Those that were used least lately go first.
class FileCache {
 public:
  /// The one that TOKMILL_CACHE_DIR and TOKMILL_CACHE_SIZE describe. Nothing if it is turned off.
  /// Throws a UsageError for a size that is none.
  static std::optional<FileCache> of_user(const RunOptions& run);

  FileCache(std::string folder, uint64_t most_bytes, const RunOptions& run)
      : folder_(std::move(folder)), most_bytes_(most_bytes), run_(run) {}

  /// The contents, mapped and aligned to a page. Nothing if they are absent or damaged.
  std::optional<Frozen<char>> find(uint64_t key) const;
  /// Whether add() may work, so that contents are worth making.
  bool prepare() const;
  void add(uint64_t key, std::string_view contents) const;

  std::string path_of(uint64_t key) const;

 private:
  uint64_t checksum(uint64_t key, std::string_view contents) const;
  void make_room(uint64_t bytes) const;

  std::string folder_;
  uint64_t most_bytes_;
  const RunOptions& run_;
};

}  // namespace tokmill
