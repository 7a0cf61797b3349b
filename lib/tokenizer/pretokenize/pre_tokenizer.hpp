#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/match/text.hpp"
#include "lib/pretokenize/scanner.hpp"

namespace tokmill {

/// A text and the non-empty parts of it that the model will see, in order.
struct Pieces {
  Text text;
  std::vector<Span> spans;
  /// Of the first span. All others start a segment.
  Start start = Start::kDocument;
};

/// A seam on its way through the steps.
struct SplitSeam {
  enum State {
    kOpen,     ///< Both characters are in one piece so far.
    kClosed,   ///< A piece starts with the right one.
    kDropped,  ///< The right one was a delimiter, and is gone.
  };
  Seam seam;
  State state = kOpen;
};

struct SplitScratch {
  std::vector<Span> spans;
  TextBuffer buffers[2];
};

/// One step that splits or rewrites each piece. Immutable.
class PreTokenizerStep {
 public:
  virtual ~PreTokenizerStep() = default;

  /// Appends the new pieces to `out`. May replace `pieces.text` by one that lives in `room`.
  virtual void apply(Pieces& pieces, std::vector<Span>& out, TextBuffer& room) const = 0;

  /// Updates the seam. False if, in some text, the sides give other pieces apart than together.
  virtual bool carry(SplitSeam& seam) const = 0;

  virtual bool backtracks() const { return false; }
};

/// A tokenizer's splitting steps, in order. Immutable.
class PreTokenizer {
 public:
  PreTokenizer(std::span<const spec::PreTokenizer> steps, const Kernel& kernel);

  /// The scanner of the last step, if that is a known pattern.
  Scan last_scan() const { return last_scan_; }
  size_t step_count() const { return steps_.size(); }
  bool backtracks() const;
  /// Whether the result depends on the origins of a text that starts a document.
  bool reads_origins() const { return reads_origins_; }

  /// Runs the first `steps` steps on `text`. The pieces may live in `scratch`, until its next use.
  void apply(Text text, Start start, size_t steps, Pieces& out, SplitScratch& scratch) const;

  /// The seam as the model meets it, if the steps allow a cut there.
  std::optional<SplitSeam> carry(Seam seam) const;

 private:
  std::vector<std::unique_ptr<PreTokenizerStep>> steps_;
  Scan last_scan_ = nullptr;
  bool reads_origins_ = false;
};

}  // namespace tokmill
