#pragma once

#include <vector>

#include "lib/corpus/window.hpp"

namespace tokmill {

struct CsvDialect {
  char delimiter = ',';
  bool has_quotes = true;
  bool skips_spaces = false;  ///< One after each delimiter.
};

/// One row as Python's csv module reads it in its strict mode: a quote matters only at the start of
/// a field, and a row ends at an LF, a CRLF or a lone CR.
struct CsvRow {
  struct Field {
    uint64_t begin;  ///< Inside any quotes.
    uint64_t end;
    bool quoted;
  };
  static constexpr size_t kMostFields = size_t{1} << 16;

  std::vector<Field> fields;  ///< No more than kMostFields of them.
  size_t width = 0;           ///< The fields up to the last that is not empty.
  uint64_t end = 0;           ///< Where the next row begins.
  uint32_t lines = 0;
  bool is_held = true;  ///< By the window.
  /// A quote is not closed, or is followed by text. The row's `end` is then a guess, provided that
  /// it `is_held`.
  bool has_bad_quote = false;

  bool is_blank() const { return fields.size() == 1 && width == 0 && !fields[0].quoted; }

  /// Reads the row at `offset`, which the window must have marked. False at the input's end.
  bool read(Window& window, CsvDialect dialect, uint64_t offset);

 private:
  bool read_quoted(Window& window, Field& field);
  bool skip_misquoted(Window& window, uint8_t delimiter);
  void end_line(Window& window);
};

}  // namespace tokmill
