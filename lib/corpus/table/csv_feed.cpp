#include "formats/base/error.hpp"
#include "formats/base/json.hpp"
#include "formats/base/json_quoting.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/corpus/table/columns.hpp"
#include "lib/corpus/table/csv_header.hpp"

namespace tokmill {
namespace {

class CsvFeed final : public Feed {
 public:
  CsvFeed(const InputOptions& options, CsvHeader header, std::unique_ptr<Stream> stream,
          uint64_t offset)
      : options_(options),
        header_(std::move(header)),
        window_(std::move(stream), options.max_record),
        start_(offset) {
    for (const std::string& name : options.fields.names()) {
      if (const auto column = find_column(header_.names, name); column && *column < header_.width)
        fields_.emplace_back(name, *column);
    }
  }

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    window_.read_for(chunk);
    if (!at_) begin(chunk);
    bool more = true;
    // Blank lines add no cell, so they have a limit of their own.
    const uint64_t most_lines = options_.chunk_size + CsvHeader::kMostTitleLines;
    while (more && !chunk.is_full(options_.chunk_size) && chunk.lines < most_lines) {
      window_.mark(*at_);
      more = row_.read(window_, header_.dialect, *at_) && add_row(chunk);
      at_ = row_.end;
      chunk.lines += row_.lines;
    }
    if (more) chunk.next_offset = at_;
    chunk.raw_size = window_.take_consumed();
    return more;
  }

 private:
  void begin(Chunk& chunk) {
    at_ = std::max(start_, header_.data_offset);
    if (start_ > 0) {
      // An earlier run has read up to here, and counted those bytes.
      window_.mark(*at_);
      window_.at(*at_);
      window_.take_consumed();
      return;
    }
    chunk.lines = header_.data_line;
    if (header_.has_title && !options_.header_line)
      chunk.doubts.push_back(
          {header_.line, "this is the header, and the lines above are left out"});
  }

  /// False if reading cannot go on.
  bool add_row(Chunk& chunk) const {
    const auto line = uint32_t(chunk.lines);
    if (row_.has_bad_quote) {
      // Unless the row is held, there is no going back to guess where it ends.
      const Cell::Kind kind = row_.is_held ? Cell::Kind::kBroken : Cell::Kind::kFatal;
      chunk.add_cell({.kind = kind, .line = line}, describe_bad_quote());
      return row_.is_held;
    }
    const Cell broken{.kind = Cell::Kind::kBroken, .line = line};
    if (!row_.is_held) {
      chunk.add_cell(broken, describe_too_large(options_));
    } else if (row_.is_blank()) {
      return true;
    } else if (!fits_header()) {
      const bool is_only_spaces = row_.width == 1 && trim(field(0)).empty();
      if (!is_only_spaces) chunk.add_cell(broken, with_escape_advice(describe_misfit()));
    } else if (repeats_header()) {
      chunk.doubts.push_back({line, "the header comes again, and is passed over"});
    } else {
      add_cells(chunk, line);
    }
    return true;
  }

  /// Empty fields may be left over, and a row of nothing else may be short.
  bool fits_header() const {
    const bool is_short = row_.fields.size() < header_.width && row_.width > 0;
    return row_.width <= header_.width && !is_short;
  }

  void add_cells(Chunk& chunk, uint32_t line) const {
    const bool may_join_rows = row_.lines > 1 && header_.dialect.delimiter == '\t' &&
                               field(header_.columns[0]).find('\t') != std::string_view::npos;
    if (may_join_rows) {
      chunk.doubts.push_back(
          {line,
           "a quote joins lines that look like rows; if quotes are just text, pass --no-quotes"});
    }
    const Cell::Kind in_quotes = options_.has_escapes ? Cell::Kind::kEscaped : Cell::Kind::kQuoted;
    if (options_.fields.is_used()) add_fields(chunk, line);
    if (!options_.fields.joined.empty()) return;
    for (size_t i = 0; i < header_.columns.size(); ++i) {
      const size_t column = header_.columns[i];
      const bool quoted = row_.width > 0 && row_.fields[column].quoted;
      chunk.add_cell({quoted ? in_quotes : Cell::Kind::kText, uint8_t(i), line}, field(column));
    }
  }

  /// As an object of strings. Invalid UTF-8 stays as it is, for the reader to find.
  void add_fields(Chunk& chunk, uint32_t line) const {
    if (chunk.columns.empty()) chunk.columns = describe_columns(header_.names);
    std::string object = "{";
    for (const auto& [name, column] : fields_) {
      if (object.size() > 1) object += ',';
      append_json_string(object, name);
      object += ':';
      if (row_.width > 0 && row_.fields[column].quoted) {
        append_raw_json_string(object, unquoted_copy(field(column), options_.has_escapes));
      } else {
        append_raw_json_string(object, field(column));
      }
    }
    chunk.add_cell({.kind = Cell::Kind::kFields, .line = line}, object + '}');
  }

  std::string describe_bad_quote() const {
    return with_escape_advice(
        "a field starts with a quote, but does not end with one; double the quotes inside it, or "
        "if quotes are just text, pass --no-quotes");
  }

  std::string_view field(size_t column) const {
    return column < row_.fields.size()
               ? window_.between(row_.fields[column].begin, row_.fields[column].end)
               : "";
  }

  /// Spark puts a backslash before a quote, which then seems to end its field.
  std::string with_escape_advice(std::string cause) const {
    const bool has_escape = options_.has_quotes && !options_.has_escapes && row_.is_held &&
                            window_.between(*at_, row_.end).find("\\\"") != std::string_view::npos;
    if (has_escape)
      cause += R"(; if \" stands for a quote, as Spark writes, pass --backslash-escapes)";
    return cause;
  }

  /// As files that were joined have it. With one column it could as well be data, unless it has
  /// the byte order mark of a file's start.
  bool repeats_header() const {
    std::string_view first = field(0);
    const bool has_mark = first.starts_with(utf8::kByteOrderMark);
    if (has_mark) first.remove_prefix(utf8::kByteOrderMark.size());
    // After the mark, quotes were not taken for what they are.
    if (has_mark && first.size() > 1 && first.starts_with('"') && first.ends_with('"'))
      first = first.substr(1, first.size() - 2);
    if (options_.header_line == 0 || header_.width < (has_mark ? 1U : 2U)) return false;
    for (size_t i = 0; i < header_.width; ++i) {
      if (!spells(trim(i == 0 ? first : field(i)), trim(header_.names[i]))) return false;
    }
    return true;
  }

  bool spells(std::string_view written, std::string_view name) const {
    if (written == name) return true;
    const bool may_be_escaped = written.size() > name.size() && written.size() <= 2 * name.size();
    return may_be_escaped && unquoted_copy(written, options_.has_escapes) == name;
  }

  std::string describe_misfit() const {
    const bool too_many = row_.width > header_.width;
    return fmt::format(
        "the row has {} field{}, not {}; {}{}", too_many ? row_.width : row_.fields.size(),
        row_.fields.size() == 1 ? "" : "s", header_.width,
        too_many ? "a field that holds the delimiter needs quotes around it"
                 : "it is cut short, or a field with a line break lacks its quotes",
        header_.width == 1
            ? ", or name the real --delimiter, or take whole lines with --input-format text"
            : "");
  }

  const InputOptions& options_;
  CsvHeader header_;
  std::vector<std::pair<std::string, size_t>> fields_;  // Those that it has, with their columns.
  Window window_;
  uint64_t start_;
  std::optional<uint64_t> at_;
  CsvRow row_;
};

}  // namespace

std::unique_ptr<Feed> csv_feed(const InputOptions& options, InputFormat format,
                               std::unique_ptr<Stream> stream, uint64_t offset) {
  CsvHeader header = find_csv_header(options, format, peek(stream, CsvHeader::kReach));
  return std::make_unique<CsvFeed>(options, std::move(header), std::move(stream), offset);
}

}  // namespace tokmill
