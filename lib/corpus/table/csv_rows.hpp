#pragma once

#include <optional>
#include <vector>

#include "lib/corpus/window.hpp"

namespace tokmill {

struct CsvDialect {
  char delimiter = ',';
  bool has_quotes = true;
  bool has_escapes = false;   ///< As in InputOptions.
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

  /// Reads the row at `offset`, which the window must have marked. False at the input's end. All
  /// calls must be for one input and dialect.
  bool read(Window& window, CsvDialect dialect, uint64_t offset);

 private:
  /// Bytes in which a search for the end of a misquoted field found none. It passed each line break
  /// there within quotes, so a later search that does so too would fail in the same place.
  struct DeadEnd {
    uint64_t begin;
    uint64_t end;
  };

  std::optional<Field> read_field(Window& window, CsvDialect dialect);
  bool skip_quoted(Window& window, CsvDialect dialect);
  void pass_bad_quote(Window& window, CsvDialect dialect, uint64_t field_begin,
                      uint32_t lines_before);
  bool skip_misquoted(Window& window, CsvDialect dialect);
  void note_dead_end(DeadEnd found);
  bool skip_dead_end();
  void end_line(Window& window);

  bool spans_lines_ = false;        // A line break has come within quotes.
  std::vector<DeadEnd> dead_ends_;  // Without them, each of many such rows searches to the end.
};

/// The text of a field that was in quotes, written over its start.
std::string_view unquote(std::span<char> field, bool has_escapes);
std::string unquoted_copy(std::string_view field, bool has_escapes);

}  // namespace tokmill
