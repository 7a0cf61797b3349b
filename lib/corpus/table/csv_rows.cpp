#include "lib/corpus/csv_rows.hpp"

namespace tokmill {
namespace {

bool ends_row(int byte) { return byte == '\n' || byte == '\r' || byte == Window::kEnd; }

constexpr auto is_line_break = [](Bytes16 b) { return (b == '\n') | (b == '\r'); };

}  // namespace

bool CsvRow::read(Window& window, CsvDialect dialect, uint64_t offset) {
  const auto delimiter = uint8_t(dialect.delimiter);
  fields.clear();
  width = lines = 0;
  end = offset;
  has_bad_quote = false;
  if (window.at(end) == Window::kEnd) return false;
  for (size_t count = 1;; ++count, ++end) {
    if (dialect.skips_spaces && count > 1 && window.at(end) == ' ') ++end;
    Field field{end, end, dialect.has_quotes && window.at(end) == '"'};
    if (field.quoted) {
      const uint32_t lines_before = lines;
      has_bad_quote =
          !read_quoted(window, field) || (window.at(end) != delimiter && !ends_row(window.at(end)));
      if (has_bad_quote) {
        const bool has_end = skip_misquoted(window, delimiter);
        is_held = window.holds(end);
        if (!is_held) return true;
        if (!has_end) lines = lines_before;
        end = window.find(has_end ? end : field.begin, is_line_break);
        end_line(window);
        return true;
      }
    } else {
      field.end = end =
          window.find(end, [=](Bytes16 b) { return (b == delimiter) | (b == '\n') | (b == '\r'); });
    }
    if (count <= kMostFields) fields.push_back(field);
    if (field.end > field.begin) width = count;
    if (window.at(end) != delimiter) break;
  }
  is_held = window.holds(end);
  end_line(window);
  return true;
}

/// Moves past the closing quote. False if there is none.
bool CsvRow::read_quoted(Window& window, Field& field) {
  for (field.begin = ++end;; ++end) {
    field.end = end = window.find(end, [](Bytes16 b) { return (b == '"') | (b == '\n'); });
    const int byte = window.at(end);
    if (byte == Window::kEnd) return false;
    lines += byte == '\n';
    if (byte == '"' && window.at(++end) != '"') return true;
  }
}

/// From just past a quote that should have been doubled, moves to the last line of its field. False
/// if it rather seems that the field was never closed: the input ends, or a later field opens.
bool CsvRow::skip_misquoted(Window& window, uint8_t delimiter) {
  if (window.at(end) == Window::kEnd) return false;
  bool is_open = true;
  for (--end;; ++end) {
    end = window.find(end, [](Bytes16 b) { return (b == '"') | (b == '\n'); });
    const int byte = window.at(end);
    if (byte != '"' && (!is_open || byte == Window::kEnd)) return !is_open;
    lines += byte == '\n';
    if (byte != '"') continue;
    const int before = window.at(end - 1);
    if (lines > 0 && is_open && (before == delimiter || before == '\n')) return false;
    const int after = window.at(end + 1);
    is_open = !is_open && after != delimiter && !ends_row(after);
  }
}

void CsvRow::end_line(Window& window) {
  const int byte = window.at(end);
  if (byte == Window::kEnd) return;
  end += byte == '\r' && window.at(end + 1) == '\n' ? 2 : 1;
  ++lines;
}

}  // namespace tokmill
