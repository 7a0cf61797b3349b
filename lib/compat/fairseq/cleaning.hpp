#pragma once

#include <deque>

#include "lib/compat/fairseq/files.hpp"

namespace tokmill {

/// Temporary copies of parallel files, without the lines that PairLimits drop.
class CleanedCorpus {
 public:
  /// The first `sides` inputs, one or two, decide. Any others have alignments. Throws an Error
  /// unless all have the same number of lines.
  CleanedCorpus(std::span<const Input> inputs, size_t sides, const FairseqOptions& options,
                const RunOptions& run);

  /// The copy of an input.
  Input in_place_of(const Input& input) const;

  uint64_t pairs() const { return pairs_; }
  uint64_t dropped() const { return dropped_; }

 private:
  struct Copy {
    Input original;
    File file;
    std::string unwritten;
    uint64_t size = 0;

    void flush();
  };

  std::deque<Copy> copies_;
  uint64_t pairs_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace tokmill
