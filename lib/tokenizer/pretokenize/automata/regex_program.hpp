#pragma once

#include <optional>
#include <vector>

#include "lib/tokenizer/match/regex_tree.hpp"

namespace tokmill {

/// A regex as a program that never backs up, since it may ask whether a path will succeed before it
/// takes it. With `if T then A else B` for kIfAhead, and K for what comes after:
///
///     A|B      if A K then A K else B K
///     (?=A)    if A then K else fail
///     (?>A|B)  if A then A K else B K
///
/// No path comes back to an instruction without reading a character.
struct RegexProgram {
  using Place = uint32_t;  ///< Of an instruction.
  static constexpr Place kFailed = 0;
  static constexpr Place kMatched = 1;

  struct Instruction {
    enum Kind {
      kEnd,       ///< At those two places.
      kRead,      ///< Takes one character of the set, or fails.
      kIfAhead,   ///< Whether the program would match from the place `operand`.
      kIfBehind,  ///< Whether the character before is of the set.
    };
    Kind kind = kEnd;
    uint32_t operand = 0;  ///< That place, or the number of that set.
    Place then = kFailed;
    Place otherwise = kFailed;
  };

  /// Nothing if it is too large, or looks behind by more than one character.
  static std::optional<RegexProgram> compile(const RegexTree& tree);

  std::vector<Instruction> instructions{{}, {}};
  std::vector<unicode::Ranges> sets;
  Place entry = kFailed;
};

}  // namespace tokmill
