#pragma once

#include <array>

#include "formats/base/frozen.hpp"
#include "lib/tokenizer/match/text.hpp"
#include "lib/tokenizer/pretokenize/automata/splitting_seams.hpp"

namespace tokmill {

/// A Splitting in the form that finds a text's marks, for TableScan to run. Immutable.
///
/// A character's mark may depend on text far ahead, so the table follows all the *candidates* at
/// once: the Splitting's states that some marking of the text so far leads to. Each came from just
/// one candidate before it. Once one is known to be right, a walk back gives the marks.
///
/// There is a row for each set of candidates with each way of coming to it. A row is named by the
/// place of its first cell.
struct SplitTable {
  using Row = uint16_t;
  static constexpr Row kFirstRow = 0;

  // A row's cells. The first four are a byte for each of up to eight candidates, called a *link*.
  static constexpr size_t kMostCandidates = 8;
  static constexpr size_t kLastLinkCell = 4;   ///< It leads to the right one if the text ends here.
  static constexpr size_t kIsSureCell = 5;     ///< Whether there is only one.
  static constexpr size_t kWithinCell = 6;     ///< The next row, for a character's later byte.
  static constexpr size_t kFirstKindCell = 7;  ///< The next row, for a character of each kind.

  // A link has the mark, and eight times the number of the candidate before.
  static constexpr uint8_t kStartsBit = 0x80;
  static constexpr uint8_t kDroppedBit = 0x40;

  /// Text is read as symbols, one for each byte. ASCII stands for itself. This one stands for a
  /// character's later byte, and those after it for a first byte, by the character's kind.
  static constexpr uint8_t kWithinSymbol = 0x80;

  /// Nothing if it would have too many candidates or rows.
  static std::optional<SplitTable> of(const Splitting& splitting);

  uint32_t kind_of(char32_t c) const {
    return c < common_kinds.size() ? common_kinds[c] : kinds.kind_of(c);
  }
  SeamMarks marks_at(Seam seam) const {
    return seams[kind_of(seam.left) * kinds.size() + kind_of(seam.right)];
  }

  CharKinds kinds;
  Frozen<uint8_t> common_kinds;  ///< Of the characters of up to three bytes.
  std::array<uint8_t, 256> cell_of_symbol{};
  Frozen<Row> cells;
  Frozen<SeamMarks> seams;
  bool drops = false;       ///< Whether any character is ever dropped.
  bool has_pattern = true;  ///< False if it makes only the cuts that no merge spans.
};

}  // namespace tokmill
