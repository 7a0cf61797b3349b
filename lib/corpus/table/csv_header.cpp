#include "lib/corpus/table/csv_header.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/table/columns.hpp"

namespace tokmill {
namespace {

/// The first rows of a file, in one dialect.
class FirstRows {
 public:
  FirstRows(std::string_view head, CsvDialect dialect, uint64_t most_lines)
      : window_(memory_stream(head), CsvHeader::kReach),
        dialect_(dialect),
        most_lines_(most_lines) {
    row_.end = head.starts_with(utf8::kByteOrderMark) ? utf8::kByteOrderMark.size() : 0;
  }

  /// False if no further row could be the header.
  bool next() {
    offset_ = row_.end;
    line_ += row_.lines;
    if (line_ >= most_lines_) return false;
    return row_.read(window_, dialect_, offset_) && row_.width <= CsvRow::kMostFields;
  }

  const CsvRow& row() const { return row_; }
  /// Where the row begins.
  uint64_t offset() const { return offset_; }
  uint32_t line() const { return line_; }

  std::vector<std::string> values() const {
    std::vector<std::string> values;
    for (const auto [begin, end, quoted] : row_.fields) {
      const std::string_view text = window_.between(begin, end);
      values.push_back(quoted ? unquoted_copy(text, dialect_.has_escapes) : std::string(text));
    }
    return values;
  }

 private:
  Window window_;
  CsvDialect dialect_;
  uint64_t most_lines_;
  CsvRow row_;
  uint64_t offset_ = 0;
  uint32_t line_ = 0;
};

std::vector<size_t> find_columns(const InputOptions& options, std::span<const std::string> names) {
  std::vector<size_t> columns;
  for (const std::string& key : options.text_fields()) {
    const auto column = find_column(names, key);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

/// For a file without a header, whose first row that is not blank gives the number of columns.
CsvHeader number_columns(const InputOptions& options, CsvDialect dialect, std::string_view head) {
  CsvHeader header{dialect};
  FirstRows rows(head, dialect, CsvHeader::kMostTitleLines);
  while (rows.next()) {
    if (rows.row().is_blank()) continue;
    header.width = rows.row().fields.size();
    for (size_t number = 1; number <= header.width; ++number)
      header.names.push_back(std::to_string(number));
    header.columns = find_columns(options, header.names);
    header.line = rows.line();
    header.data_offset = rows.offset();
    header.data_line = rows.line();
    break;
  }
  return header;
}

/// The first row that names the keys. Without one it is the likeliest header, so that an error can
/// list the columns that there are: the widest that a row of its own width follows, or else the
/// widest of all.
CsvHeader find_header_row(const InputOptions& options, CsvDialect dialect, std::string_view head) {
  const uint64_t most_lines =
      std::max<uint64_t>(options.header_line.value_or(0), CsvHeader::kMostTitleLines);
  FirstRows rows(head, dialect, most_lines);
  CsvHeader widest{dialect};
  CsvHeader widest_followed{dialect};
  CsvHeader above{dialect};
  size_t width_above = 0;
  bool has_title = false;
  while (rows.next()) {
    const CsvRow& row = rows.row();
    // One line of one field above a header of one field is taken for a title.
    const bool may_follow_title = row.width <= 1 && rows.line() <= 1;
    CsvHeader header{.dialect = dialect,
                     .names = rows.values(),
                     .width = row.width,
                     .line = rows.line(),
                     .has_title = has_title,
                     .may_be_data = width_above >= row.width && !may_follow_title,
                     .data_offset = row.end,
                     .data_line = rows.line() + row.lines};
    width_above = row.width;
    has_title |= row.width > 0;

    const bool is_other_line = options.header_line && *options.header_line != header.line + 1;
    if (row.has_bad_quote || is_other_line) continue;
    header.columns = find_columns(options, header.names);
    if (!header.columns.empty()) return header;
    if (header.width > widest.width) widest = header;
    if (header.width == above.width && above.width > widest_followed.width) widest_followed = above;
    above = std::move(header);
  }
  return widest_followed.width > 0 ? widest_followed : widest;
}

/// Whether `a` is a likelier reading of the file than `b`, which has another delimiter.
bool is_likelier(const CsvHeader& a, const CsvHeader& b, bool has_names) {
  const bool a_has_keys = !a.columns.empty();
  const bool b_has_keys = !b.columns.empty();
  if (a_has_keys != b_has_keys) return a_has_keys;
  if (!a_has_keys) return a.width > b.width;
  // Under a wrong delimiter, a title can pass for a header of one column.
  if (has_names && (a.width > 1) != (b.width > 1)) return a.width > 1;
  if (a.line != b.line) return a.line < b.line;
  return has_names && a.width > b.width;
}

/// Tries each usual delimiter. The format's own comes first, and so wins a tie.
CsvHeader try_delimiters(const InputOptions& options, InputFormat format, std::string_view head) {
  std::string delimiters = format == InputFormat::kTsv ? "\t,;|" : ",;\t|";
  if (options.delimiter) delimiters = *options.delimiter;
  const bool has_names = options.header_line != 0;
  std::optional<CsvHeader> best;
  for (const char delimiter : delimiters) {
    const CsvDialect dialect{delimiter, options.has_quotes, options.has_escapes};
    CsvHeader header = has_names ? find_header_row(options, dialect, head)
                                 : number_columns(options, dialect, head);
    if (!best || is_likelier(header, *best, has_names)) best = std::move(header);
  }
  return std::move(*best);
}

void check_header(const InputOptions& options, const CsvHeader& header) {
  if (header.names.empty()) {
    throw Error("no header of up to {} columns was found; give its line with --header-line",
                CsvRow::kMostFields);
  }
  for (const std::string& key : options.text_fields()) {
    if (find_column(header.names, key)) continue;
    throw Error("{}, or see --delimiter{}", describe_missing_column(header.names, key),
                options.header_line ? "" : ", and --header-line 0 for a file without a header");
  }
  if (header.may_be_data && !options.header_line) {
    throw Error(
        "line {0} has {1}, but the line above looks like a header too; choose a column of "
        "that with --key, or pass --header-line {0}",
        header.line + 1, quote(options.text_fields()[0]));
  }
}

/// As in "id, text".
bool has_space_after_delimiters(const CsvHeader& header) {
  if (header.width < 2) return false;
  const auto later_names = std::span(header.names).first(header.width).subspan(1);
  return std::all_of(later_names.begin(), later_names.end(),
                     [](const std::string& name) { return name.starts_with(' '); });
}

}  // namespace

CsvHeader find_csv_header(const InputOptions& options, InputFormat format, std::string_view head) {
  CsvHeader header = try_delimiters(options, format, head);
  const bool is_empty_file = header.names.empty() && head.size() < CsvHeader::kReach &&
                             head.find('"') == head.npos && options.header_line.value_or(0) == 0;
  if (is_empty_file) return {.dialect = header.dialect, .data_offset = head.size()};
  check_header(options, header);
  header.dialect.skips_spaces = has_space_after_delimiters(header);
  return header;
}

}  // namespace tokmill
