#pragma once

#include "lib/corpus/feeds.hpp"
#include "lib/io/frames.hpp"

namespace tokmill {

/// Text or JSONL in a compressed file of several frames, which need not end where records do.
///
/// Each frame has a *border*: the first start of a record that can be recognized from that frame's
/// bytes and later ones. A range of frames stands for the text from the border of its first frame
/// to the border of the frame after its last. So the readers of two neighbouring ranges agree
/// without talking, and neither needs to know how much text came before.
struct FramedText {
  const InputOptions& options;
  InputFormat format;
  std::shared_ptr<const Frames> frames;
  uint64_t file_size;

  /// Nothing unless the input, as it was `opened`, is of this kind. It may have just one frame.
  static std::optional<FramedText> of(const InputOptions& options, const SharedSource& source,
                                      const OpenedInput& opened);

  std::unique_ptr<Stream> open(FrameRange range) const;
};

}  // namespace tokmill
