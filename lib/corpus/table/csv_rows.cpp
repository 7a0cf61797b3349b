#include "lib/corpus/table/csv_rows.hpp"

namespace tokmill {
namespace {

/// Makes each doubled quote one, in place.
std::string_view undouble_quotes(std::span<char> field) {
  std::string_view rest(field.data(), field.size());
  char* to = field.data();
  while (!rest.empty()) {
    const size_t size = std::min(rest.find('"'), rest.size() - 1) + 1;
    if (to != rest.data()) std::memmove(to, rest.data(), size);
    to += size;
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  return {field.data(), to};
}

/// The same, and takes away the backslash before a quote or a backslash.
std::string_view remove_escapes(std::span<char> field) {
  size_t size = 0;
  for (size_t i = 0; i < field.size(); ++i) {
    const char next = i + 1 < field.size() ? field[i + 1] : '\0';
    const bool is_escape = field[i] == '\\' && (next == '"' || next == '\\');
    if (is_escape || (field[i] == '"' && next == '"')) ++i;
    field[size++] = field[i];
  }
  return {field.data(), size};
}

bool ends_row(int byte) { return byte == '\n' || byte == '\r' || byte == Window::kEnd; }

constexpr auto is_line_break = [](Bytes16 b) { return (b == '\n') | (b == '\r'); };

/// The next quote or line break within quotes, or the input's end.
uint64_t find_in_quotes(Window& window, CsvDialect dialect, uint64_t offset) {
  const auto is_mark = [](Bytes16 b) { return (b == '"') | is_line_break(b); };
  if (!dialect.has_escapes) return window.find(offset, is_mark);
  while (true) {
    offset = window.find(offset, [&](Bytes16 b) { return is_mark(b) | (b == '\\'); });
    if (window.at(offset) != '\\') return offset;
    const int escaped = window.at(offset + 1);
    offset += escaped == '"' || escaped == '\\' ? 2 : 1;
  }
}

}  // namespace

bool CsvRow::read(Window& window, CsvDialect dialect, uint64_t offset) {
  fields.clear();
  width = 0;
  lines = 0;
  end = offset;
  has_bad_quote = false;
  spans_lines_ = false;
  if (window.at(end) == Window::kEnd) return false;

  for (size_t count = 1;; ++count) {
    const std::optional<Field> field = read_field(window, dialect);
    if (!field) return true;
    if (count <= kMostFields) fields.push_back(*field);
    if (field->end > field->begin) width = count;
    if (window.at(end) != uint8_t(dialect.delimiter)) break;
    ++end;
    if (dialect.skips_spaces && window.at(end) == ' ') ++end;
  }
  is_held = window.holds(end);
  end_line(window);
  return true;
}

/// Moves to the delimiter or line break after the field. Nothing if it has a bad quote, and then
/// the row is ended too.
inline std::optional<CsvRow::Field> CsvRow::read_field(Window& window, CsvDialect dialect) {
  const auto delimiter = uint8_t(dialect.delimiter);
  const bool is_quoted = dialect.has_quotes && window.at(end) == '"';
  if (!is_quoted) {
    const uint64_t begin = end;
    end = window.find(end, [=](Bytes16 b) { return (b == delimiter) | is_line_break(b); });
    return Field{begin, end, false};
  }
  const uint64_t begin = end + 1;
  const uint32_t lines_before = lines;
  if (skip_quoted(window, dialect)) {
    const int next = window.at(end);
    if (next == delimiter || ends_row(next)) return Field{begin, end - 1, true};
  }
  has_bad_quote = true;
  pass_bad_quote(window, dialect, begin, lines_before);
  return std::nullopt;
}

/// From an opening quote, moves past the one that closes it. False if there is none.
bool CsvRow::skip_quoted(Window& window, CsvDialect dialect) {
  while (true) {
    end = find_in_quotes(window, dialect, end + 1);
    const int byte = window.at(end);
    if (byte == Window::kEnd) return false;
    if (byte == '"') {
      ++end;
      const bool is_doubled = window.at(end) == '"';
      if (!is_doubled) return true;
    } else {
      lines += byte == '\n';
      spans_lines_ = true;
    }
  }
}

/// Ends the row where its quotes pair up again, or else with the field's first line.
void CsvRow::pass_bad_quote(Window& window, CsvDialect dialect, uint64_t field_begin,
                            uint32_t lines_before) {
  std::erase_if(dead_ends_, [&](const DeadEnd& known) { return known.end < field_begin; });
  const uint64_t search_begin = end;
  const bool pairs_up = skip_misquoted(window, dialect);
  if (!pairs_up) note_dead_end({search_begin, end});
  is_held = window.holds(end);
  if (!is_held) return;
  if (!pairs_up) {
    end = field_begin;
    lines = lines_before;
  }
  end = window.find(end, is_line_break);
  end_line(window);
}

void CsvRow::note_dead_end(DeadEnd found) {
  for (DeadEnd& known : dead_ends_) {
    if (known.end != found.end) continue;
    known.begin = std::min(known.begin, found.begin);
    return;
  }
  dead_ends_.push_back(found);
}

/// False if `end` lies in none.
bool CsvRow::skip_dead_end() {
  const auto found = std::find_if(dead_ends_.begin(), dead_ends_.end(), [&](const DeadEnd& known) {
    return known.begin <= end && end < known.end;
  });
  if (found == dead_ends_.end()) return false;
  end = found->end;
  return true;
}

/// From just past a quote that should have been doubled, moves to the last line of its field. False
/// if it rather seems that the field was never closed: the input ends, or a later field opens.
///
/// The quotes inside are taken to come in pairs, so in `"say "hi" now"` the field is open again
/// after the third, and closed by the fourth.
bool CsvRow::skip_misquoted(Window& window, CsvDialect dialect) {
  const auto is_field_edge = [&](int byte) {
    return byte == uint8_t(dialect.delimiter) || ends_row(byte);
  };
  if (window.at(end) == Window::kEnd) return false;
  bool is_open = true;
  --end;  // Back to that quote.
  while (true) {
    end = find_in_quotes(window, dialect, end);
    const int byte = window.at(end);
    if (byte == '"') {
      const bool starts_field = is_field_edge(window.at(end - 1));
      if (spans_lines_ && is_open && starts_field) return false;
      is_open = !is_open && !is_field_edge(window.at(end + 1));
    } else {
      if (!is_open) return true;
      if (byte == Window::kEnd || skip_dead_end()) return false;
      lines += byte == '\n';
      spans_lines_ = true;
    }
    ++end;
  }
}

void CsvRow::end_line(Window& window) {
  const int byte = window.at(end);
  if (byte == Window::kEnd) return;
  end += byte == '\r' && window.at(end + 1) == '\n' ? 2 : 1;
  ++lines;
}

std::string_view unquote(std::span<char> field, bool has_escapes) {
  return has_escapes ? remove_escapes(field) : undouble_quotes(field);
}

std::string unquoted_copy(std::string_view field, bool has_escapes) {
  std::string text(field);
  text.resize(unquote(text, has_escapes).size());
  return text;
}

}  // namespace tokmill
