#pragma once

#include <memory>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/match/text.hpp"

namespace tokmill {

/// One step from text to text. Immutable.
class NormalizerStep {
 public:
  virtual ~NormalizerStep() = default;

  /// Gives `text`, which is not empty, or a part of it, or a changed copy that lives in `room`.
  virtual Text apply(Text text, Start start, TextBuffer& room) const = 0;

  /// Whether, in any text with this seam, the two sides give the same result apart as together.
  /// If so, appends to `out` each seam that the result may have at that place.
  virtual bool carry(Seam seam, std::vector<Seam>& out) const = 0;

  virtual bool backtracks() const { return false; }
};

/// A tokenizer's normalization steps, in order. Immutable.
class Normalizer {
 public:
  struct Scratch {
    TextBuffer buffers[2];
  };

  explicit Normalizer(const std::vector<spec::Normalizer>& steps);

  bool empty() const { return steps_.empty(); }
  bool backtracks() const;

  /// The result may live in `scratch`, until its next use.
  Text apply(Text text, Start start, Scratch& scratch) const;

  /// What a seam may become. Empty if cutting there could change the result.
  std::vector<Seam> carry(Seam seam) const;

 private:
  std::vector<std::unique_ptr<NormalizerStep>> steps_;
};

}  // namespace tokmill
