// The steps that only divide pieces.

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/matcher.hpp"
#include "lib/tokenizer/pretokenize/delimiters.hpp"
#include "lib/tokenizer/pretokenize/steps.hpp"

namespace tokmill {
namespace {

using spec::Delimiters;

/// If a text's first characters were dropped, its first piece continues nothing.
void update_start(Pieces& pieces, const std::vector<Span>& out) {
  const bool first_is_gone = !out.empty() && out[0].begin != pieces.spans[0].begin;
  if (first_is_gone && pieces.start == Start::kContinued) pieces.start = Start::kSegment;
}

class SplitStep final : public PreTokenizerStep {
 public:
  explicit SplitStep(const spec::Split& split)
      : matcher_(std::visit([](const auto& what) { return make_matcher(what); }, split.matcher)),
        delimiters_(split.delimiters),
        invert_(split.invert) {}

  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& /*room*/) const override {
    for (const Span piece : pieces.spans) split(pieces.text.bytes, piece, out);
    std::erase_if(out, [](Span span) { return span.size() == 0; });
    update_start(pieces, out);
  }

  bool carry(SplitSeam& seam) const override {
    if (seam.state == SplitSeam::kClosed) return true;
    const bool left = matcher_->may_involve(seam.seam.left);
    const bool right = matcher_->may_involve(seam.seam.right);
    if (invert_ || (!matcher_->matches_characters() && (left || right))) return false;
    if ((left || right) && !parts_join(delimiters_, left, right)) seam.state = SplitSeam::kClosed;
    if (right && delimiters_ == Delimiters::kRemoved) seam.state = SplitSeam::kDropped;
    return true;
  }

  Engine engine() const override { return matcher_->engine(); }

 private:
  void split(std::string_view text, Span piece, std::vector<Span>& out) const {
    std::optional<bool> previous;  // Whether the part before was a delimiter.
    const auto add = [&](Span part, bool delimiter) {
      const bool joins = previous && parts_join(delimiters_, *previous, delimiter);
      previous = delimiter;
      if (delimiter && delimiters_ == Delimiters::kRemoved) return;
      if (!joins) out.push_back({piece.begin + part.begin, 0});
      out.back().end = piece.begin + part.end;
    };
    uint32_t done = 0;
    matcher_->for_each(slice(text, piece), [&](Span match) {
      if (done < match.begin) add({done, match.begin}, invert_);
      add(match, !invert_);
      done = match.end;
    });
    if (done < piece.size()) add({done, piece.size()}, invert_);
  }

  std::unique_ptr<Matcher> matcher_;
  Delimiters delimiters_;
  bool invert_;
};

class KnownPatternStep final : public PreTokenizerStep {
 public:
  explicit KnownPatternStep(Scan scan) : scan_(scan) {}

  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& /*room*/) const override {
    for (const Span piece : pieces.spans) {
      scan_in_batches(scan_, pieces.text.bytes.data(), piece.begin, piece.end,
                      [&](uint32_t at, auto ends) {
                        for (const uint32_t end : ends)
                          out.push_back({std::exchange(at, end), end});
                      });
    }
  }

  bool carry(SplitSeam& seam) const override {
    if (always_splits(seam.seam.left, seam.seam.right)) seam.state = SplitSeam::kClosed;
    return seam.state == SplitSeam::kClosed;
  }

  Engine engine() const override { return Engine::kKernel; }

 private:
  Scan scan_;
};

class TableStep final : public PreTokenizerStep {
 public:
  explicit TableStep(const SplitTable& table) : table_(table) {}

  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& room) const override {
    for (const Span piece : pieces.spans)
      TableScan(table_, pieces.text.bytes.data(), piece, room.scan).append_pieces(out);
    update_start(pieces, out);
  }

  bool carry(SplitSeam& seam) const override {
    if (seam.state == SplitSeam::kClosed) return true;
    switch (table_.marks_at(seam.seam)) {
      case bit_of(Mark::kContinues): return true;
      case bit_of(Mark::kStarts): seam.state = SplitSeam::kClosed; return true;
      case bit_of(Mark::kIsDropped): seam.state = SplitSeam::kDropped; return true;
      case bit_of(Mark::kContinues) | bit_of(Mark::kStarts):
        seam.state = SplitSeam::kEither;
        return true;
      default: return false;
    }
  }

  Engine engine() const override { return table_.has_pattern ? Engine::kTable : Engine::kNone; }

 private:
  const SplitTable& table_;
};

class FixedLengthStep final : public PreTokenizerStep {
 public:
  explicit FixedLengthStep(size_t characters) : characters_(characters) {}

  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& /*room*/) const override {
    for (auto [at, end] : pieces.spans) {
      for (size_t i = 0; at < end; ++i) {
        if (i % characters_ == 0) out.push_back({at, at});
        out.back().end = at += utf8::decode(&pieces.text.bytes[at]).size;
      }
    }
  }

  bool carry(SplitSeam& seam) const override { return seam.state == SplitSeam::kClosed; }

 private:
  size_t characters_;
};

}  // namespace

std::unique_ptr<PreTokenizerStep> make_step(const spec::Split& split) {
  return std::make_unique<SplitStep>(split);
}

std::unique_ptr<PreTokenizerStep> make_step(const spec::FixedLength& length) {
  return std::make_unique<FixedLengthStep>(length.characters);
}

std::unique_ptr<PreTokenizerStep> make_step(Scan known_pattern) {
  return std::make_unique<KnownPatternStep>(known_pattern);
}

std::unique_ptr<PreTokenizerStep> make_step(const SplitTable& table) {
  return std::make_unique<TableStep>(table);
}

}  // namespace tokmill
