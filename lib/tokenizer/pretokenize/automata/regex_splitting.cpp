#include "lib/tokenizer/pretokenize/automata/regex_splitting.hpp"

#include <bit>

#include "lib/tokenizer/match/matcher.hpp"
#include "lib/tokenizer/pretokenize/automata/outlooks.hpp"
#include "lib/tokenizer/pretokenize/delimiters.hpp"

namespace tokmill {
namespace {

/// Follows a split through a text, a character at a time. It guesses each outlook, and a wrong
/// guess comes to a place where it has no move.
class SplitGuesser {
 public:
  SplitGuesser(const Outlooks& outlooks, spec::Delimiters delimiters, bool invert)
      : outlooks_(outlooks), delimiters_(delimiters), invert_(invert) {}

  Splitting::Guesser guesser() const {
    Splitting::Guesser guesser{outlooks_.kinds()};
    for (uint32_t outlook = 0; outlook < outlooks_.size(); ++outlook)
      guesser.starts.push_back(std::bit_cast<uint64_t>(Cursor{.outlook = uint16_t(outlook)}));
    guesser.for_each_move = [this](uint64_t guess, uint32_t kind, const auto& add) {
      for_each_move(std::bit_cast<Cursor>(guess), kind, add);
    };
    guesser.accepts = [](uint64_t guess) {
      return std::bit_cast<Cursor>(guess).outlook == Outlooks::kAtEnd;
    };
    return guesser;
  }

 private:
  enum class Part : uint16_t { kNone, kGap, kMatch };

  /// Between two characters.
  struct Cursor {
    Part part = Part::kNone;  // That of the one before.
    uint16_t place = 0;       // In the program, if that part is a match.
    uint16_t hindsight = Outlooks::kAtStart;
    uint16_t outlook = 0;
  };

  void for_each_move(Cursor cursor, uint32_t kind, const Splitting::Guesser::Add& add) const {
    const std::vector<uint32_t>& outlooks = outlooks_.outlooks_after(cursor.outlook, kind);
    if (outlooks.empty()) return;
    const Mark mark = take_character(cursor);
    cursor.hindsight = uint16_t(outlooks_.hindsight_after(kind));
    for (const uint32_t outlook : outlooks) {
      cursor.outlook = uint16_t(outlook);
      add(mark, std::bit_cast<uint64_t>(cursor));
    }
  }

  /// Finds the part of the next character, as Matcher::for_each() would.
  Mark take_character(Cursor& cursor) const {
    const Outlooks::View view{cursor.hindsight, cursor.outlook};
    const bool was_in_match = cursor.part == Part::kMatch;
    RegexProgram::Place place =
        was_in_match ? outlooks_.follow(cursor.place, view) : RegexProgram::kFailed;
    bool starts_piece = false;
    if (!reads(place)) {
      place = outlooks_.follow(outlooks_.program().entry, view);
      const bool is_empty_match = place == RegexProgram::kMatched && !was_in_match;
      if (reads(place) || is_empty_match) starts_piece = begin_part(cursor, Part::kMatch);
      if (!reads(place) && cursor.part != Part::kGap)
        starts_piece |= begin_part(cursor, Part::kGap);
    }
    cursor.place = uint16_t(outlooks_.program().instructions[place].then);
    if (is_delimiter(cursor.part) && delimiters_ == spec::Delimiters::kRemoved)
      return Mark::kIsDropped;
    return starts_piece ? Mark::kStarts : Mark::kContinues;
  }

  /// Returns whether that begins a piece too.
  bool begin_part(Cursor& cursor, Part part) const {
    const Part before = cursor.part;
    cursor.part = part;
    return before == Part::kNone ||
           !parts_join(delimiters_, is_delimiter(before), is_delimiter(part));
  }

  static bool reads(RegexProgram::Place place) {
    return place != RegexProgram::kFailed && place != RegexProgram::kMatched;
  }
  bool is_delimiter(Part part) const { return (part == Part::kMatch) != invert_; }

  const Outlooks& outlooks_;
  spec::Delimiters delimiters_;
  bool invert_;
};

std::optional<Splitting> split_by(const RegexTree& tree, spec::Delimiters delimiters, bool invert) {
  std::optional<RegexProgram> program = RegexProgram::compile(tree);
  if (!program) return std::nullopt;
  const std::optional<Outlooks> outlooks = Outlooks::of(std::move(*program));
  if (!outlooks) return std::nullopt;
  return Splitting::of(SplitGuesser(*outlooks, delimiters, invert).guesser());
}

std::optional<Splitting> splitting_of(const spec::Split& split) {
  const auto tree = std::visit([](const auto& what) { return tree_of(what); }, split.matcher);
  return tree ? split_by(*tree, split.delimiters, split.invert) : std::nullopt;
}

}  // namespace

std::vector<Splitting> splittings_of(std::span<const spec::Split> splits) {
  std::vector<Splitting> stages;
  for (const spec::Split& split : splits) {
    std::optional<Splitting> stage = splitting_of(split);
    if (stage && !stages.empty()) stage = stages.back().then(*stage);
    if (!stage) break;
    stages.push_back(std::move(*stage));
  }
  return stages;
}

std::optional<Splitting> splitting_at(const RegexTree& tree) {
  return split_by(tree, spec::Delimiters::kIsolated, false);
}

}  // namespace tokmill
