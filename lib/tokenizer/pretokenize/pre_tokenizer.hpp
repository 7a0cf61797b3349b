#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/matcher.hpp"
#include "lib/tokenizer/match/text.hpp"
#include "lib/tokenizer/pretokenize/automata/table_scan.hpp"
#include "lib/tokenizer/pretokenize/split_plan.hpp"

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
    kEither,   ///< Open or closed, as the text has it.
    kDropped,  ///< The right one was a delimiter, and is gone.
  };
  Seam seam;
  State state = kOpen;

  bool may_be_open() const { return state == kOpen || state == kEither; }
};

struct StepRoom {
  TextBuffer text;
  TableScan::Scratch scan;
};

struct SplitScratch {
  std::vector<Span> spans;
  StepRoom rooms[2];
};

/// One step that splits or rewrites each piece. Immutable.
class PreTokenizerStep {
 public:
  virtual ~PreTokenizerStep() = default;

  /// Appends the new pieces to `out`. May replace `pieces.text` by one that lives in `room`.
  virtual void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& room) const = 0;

  /// Updates the seam. False if, in some text, the sides give other pieces apart than together.
  virtual bool carry(SplitSeam& seam) const = 0;

  virtual Engine engine() const { return Engine::kNone; }
};

/// A tokenizer's splitting steps, in order. Immutable.
class PreTokenizer {
 public:
  PreTokenizer(std::vector<PlannedStep> plan, const Kernel& kernel);

  size_t step_count() const { return steps_.size(); }
  /// Of the steps that have a regex.
  std::vector<Engine> engines() const;
  /// Whether the result depends on the origins of a text that starts a document.
  bool reads_origins() const { return reads_origins_; }

  /// Runs the first `steps` steps on `text`. The pieces may live in `scratch`, until its next use.
  void apply(Text text, Start start, size_t steps, Pieces& out, SplitScratch& scratch) const;

  bool ends_in_kernel() const { return last_kernel_ != nullptr; }
  /// Whether scan() does the last step's work.
  bool ends_in_scan() const { return ends_in_kernel() || last_table_ != nullptr; }
  size_t steps_before_scan() const { return step_count() - (ends_in_scan() ? 1 : 0); }
  /// Calls `visit(from, ends)` for each batch of the pieces in a span of `text`. Unless
  /// ends_in_scan(), the span is one piece.
  template <typename Visit>
  void scan(const char* text, Span span, TableScan::Scratch& scratch, Visit&& visit) const {
    if (last_table_ != nullptr) {
      TableScan table(*last_table_, text, span, scratch);
      const auto next = [&](const char*, uint32_t, uint32_t, uint32_t* ends) {
        return table.write_ends(ends);
      };
      scan_in_batches(next, text, span.begin, span.end, visit);
    } else if (last_kernel_ != nullptr) {
      scan_in_batches(last_kernel_, text, span.begin, span.end, visit);
    } else {
      visit(span.begin, std::span<const uint32_t>(&span.end, 1));
    }
  }

  /// The seam as the model meets it, if the steps allow a cut there.
  std::optional<SplitSeam> carry(Seam seam) const;

 private:
  std::vector<PlannedStep> plan_;
  std::vector<std::unique_ptr<PreTokenizerStep>> steps_;
  Scan last_kernel_ = nullptr;
  const SplitTable* last_table_ = nullptr;
  bool reads_origins_ = false;
};

}  // namespace tokmill
