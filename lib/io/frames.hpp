#pragma once

#include <memory>

#include "lib/io/source.hpp"

namespace tokmill {

/// The places in a compressed file at which decompression can start: zstd's frames, and the blocks
/// of BGZF and xz. The first is at 0. Safe from several threads.
class Frames {
 public:
  virtual ~Frames() = default;

  /// The first start at or after `from`, or else the file's size. The search begins at an earlier
  /// `start`. It gives up at anything unexpected, and at a frame that it would have to follow for
  /// more than `longest` bytes.
  virtual uint64_t find_start(uint64_t start, uint64_t from, uint64_t longest) const = 0;

  /// Decompresses from one start to a later one, or to the file's end. The stream must not outlive
  /// this object.
  virtual std::unique_ptr<Stream> open(uint64_t begin, uint64_t end) const = 0;
};

/// Null if the file is of no such format. It may have just one frame.
std::shared_ptr<const Frames> find_frames(const SharedSource& file);

/// Null unless the file is one xz stream with a sound index.
std::shared_ptr<const Frames> find_xz_blocks(SharedSource file, const Codec& codec);

}  // namespace tokmill
