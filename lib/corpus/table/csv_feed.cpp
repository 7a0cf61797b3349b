#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/columns.hpp"
#include "lib/corpus/csv_rows.hpp"
#include "lib/corpus/feeds.hpp"

namespace tokmill {
namespace {

/// The header is sought in this many bytes and lines.
constexpr size_t kHeaderReach = size_t{1} << 20;
constexpr uint32_t kMostTitleLines = 20;

struct Header {
  CsvDialect dialect;
  std::vector<std::string> names;
  size_t width = 0;          // As in CsvRow.
  uint32_t line = 0;         // How many come before it.
  bool has_title = false;    // Not all of those are empty.
  bool may_be_data = false;  // The row above looks no less like a header.
  uint64_t end = 0;          // Where the data begins.
  uint32_t end_line = 0;
  std::vector<size_t> columns;  // For each key, or none if one is missing.
};

std::vector<size_t> find_columns(const InputOptions& options, std::span<const std::string> names) {
  std::vector<size_t> columns;
  for (const std::string& key : options.keys) {
    const auto column = find_column(names, key);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

/// The first row that names the keys, or else the one likeliest to be meant as the header.
Header find_header(const InputOptions& options, CsvDialect dialect, std::string_view head) {
  Window window(memory_stream(head), kHeaderReach);
  Header likeliest{dialect};
  Header next{.dialect = dialect, .end = head.starts_with(utf8::kByteOrderMark) ? 3U : 0U};
  const bool has_header = options.header_line != 0;
  const uint64_t last_line = std::max<uint64_t>(options.header_line.value_or(0), kMostTitleLines);
  for (CsvRow row; next.end_line < last_line && row.read(window, dialect, next.end);) {
    if (row.width > CsvRow::kMostFields) break;
    next.may_be_data = next.width >= row.width && (row.width > 1 || next.end_line > 1);
    next.has_title |= next.width > 0;
    next.width = row.width;
    next.line = next.end_line;
    next.names.clear();
    for (const auto [begin, end, quoted] : row.fields) {
      const std::string_view name = window.between(begin, end);
      next.names.push_back(!has_header ? std::to_string(next.names.size() + 1)
                           : quoted    ? replace_all(name, "\"\"", "\"")
                                       : std::string(name));
    }
    if (!has_header && !row.is_blank()) {
      next.width = next.names.size();
      next.columns = find_columns(options, next.names);
      return next;
    }
    next.end = row.end;
    next.end_line += row.lines;
    if (row.has_bad_quote || options.header_line.value_or(next.line + 1) != next.line + 1) continue;
    next.columns = find_columns(options, next.names);
    if (!next.columns.empty()) return next;
    if (next.width > likeliest.width) likeliest = next;
  }
  return likeliest;
}

/// Tries each usual delimiter, the format's own first.
Header settle_header(const InputOptions& options, InputFormat format, std::string_view head) {
  std::string delimiters = format == InputFormat::kTsv ? "\t,;|" : ",;\t|";
  if (options.delimiter) delimiters = *options.delimiter;
  const auto rank = [&](const Header& header) {
    const bool fits = !header.columns.empty();
    return std::tuple(fits, fits && header.width > 1 && options.header_line != 0,
                      fits ? -int64_t(header.line) : 0,
                      fits && options.header_line == 0 ? 0 : header.width);
  };
  std::optional<Header> best;
  for (const char delimiter : delimiters) {
    Header header = find_header(options, {delimiter, options.has_quotes}, head);
    if (!best || rank(header) > rank(*best)) best = std::move(header);
  }
  if (best->names.empty() && head.size() < kHeaderReach && options.header_line.value_or(0) == 0 &&
      head.find('"') == head.npos) {
    return {.dialect = best->dialect, .end = head.size()};  // There is nothing in the file.
  }
  if (best->names.empty())
    throw Error("no header of up to {} columns was found; give its line with --header-line",
                CsvRow::kMostFields);
  for (const std::string& key : options.keys) {
    if (find_column(best->names, key)) continue;
    throw Error("{}, or see --delimiter{}", describe_missing_column(best->names, key),
                options.header_line ? "" : ", and --header-line 0 for a file without a header");
  }
  if (best->may_be_data && !options.header_line) {
    throw Error(
        "line {0} has {1}, but the line above looks like a header too; choose a column of "
        "that with --key, or pass --header-line {0}",
        best->line + 1, quote(options.keys[0]));
  }
  best->dialect.skips_spaces =
      best->width > 1 && std::all_of(&best->names[1], best->names.data() + best->width,
                                     [](const std::string& name) { return name.starts_with(' '); });
  return std::move(*best);
}

class CsvFeed final : public Feed {
 public:
  CsvFeed(const InputOptions& options, Header header, std::unique_ptr<Stream> stream,
          uint64_t offset)
      : options_(options),
        header_(std::move(header)),
        window_(std::move(stream), options.max_record),
        start_(offset) {}

  bool next(Shard& shard, Cutter* /*cutter*/) override {
    if (!at_) begin(shard);
    bool more = true;
    while (more && !shard.is_full(options_.shard_size) &&
           shard.lines < options_.shard_size + kMostTitleLines) {
      window_.mark(*at_);
      more = row_.read(window_, header_.dialect, *at_) && add_row(shard);
      at_ = row_.end;
      shard.lines += row_.lines;
    }
    if (more) shard.next_offset = at_;
    shard.raw_size = window_.take_consumed();
    return more;
  }

 private:
  void begin(Shard& shard) {
    at_ = std::max(start_, header_.end);
    if (start_ > 0) {
      window_.mark(*at_);
      window_.at(*at_);
      window_.take_consumed();
      return;
    }
    shard.lines = header_.end_line;
    if (header_.has_title && !options_.header_line)
      shard.doubts.push_back(
          {header_.line, "this is the header, and the lines above are left out"});
  }

  /// False if reading cannot go on.
  bool add_row(Shard& shard) const {
    const auto line = uint32_t(shard.lines);
    const auto add_fault = [&](std::string_view cause, Cell::Kind kind = Cell::Kind::kBroken) {
      shard.add_cell({.kind = kind, .line = line}, cause);
      return kind != Cell::Kind::kFatal;
    };
    if (row_.has_bad_quote) {
      return add_fault(
          "a field starts with a quote, but does not end with one; double the quotes inside it, or "
          "if quotes are just text, pass --no-quotes",
          row_.is_held ? Cell::Kind::kBroken : Cell::Kind::kFatal);
    }
    if (!row_.is_held) return add_fault(describe_too_large(options_));
    if (row_.is_blank()) return true;
    if (row_.width > header_.width || (row_.fields.size() < header_.width && row_.width > 0))
      return (row_.width == 1 && trim(field(0)).empty()) || add_fault(describe_misfit());
    if (repeats_header()) {
      shard.doubts.push_back({line, "the header comes again, and is passed over"});
      return true;
    }
    if (row_.lines > 1 && header_.dialect.delimiter == '\t' &&
        field(header_.columns[0]).find('\t') != std::string_view::npos)
      shard.doubts.push_back(
          {line,
           "a quote joins lines that look like rows; if quotes are just text, pass --no-quotes"});
    for (size_t i = 0; i < header_.columns.size(); ++i) {
      const size_t column = header_.columns[i];
      const bool quoted = row_.width > 0 && row_.fields[column].quoted;
      shard.add_cell({quoted ? Cell::Kind::kQuoted : Cell::Kind::kText, uint8_t(i), false, line},
                     field(column));
    }
    return true;
  }

  std::string_view field(size_t column) const {
    return column < row_.fields.size()
               ? window_.between(row_.fields[column].begin, row_.fields[column].end)
               : "";
  }

  /// As files that were joined have it. With one column it could as well be data.
  bool repeats_header() const {
    size_t same = 0;
    while (same < header_.width && trim(field(same)) == trim(header_.names[same])) ++same;
    return same == header_.width && same > 1 && options_.header_line != 0;
  }

  std::string describe_misfit() const {
    const bool too_many = row_.width > header_.width;
    return fmt::format("the row has {} field{}, not {}; {}{}",
                       too_many ? row_.width : row_.fields.size(),
                       row_.fields.size() == 1 ? "" : "s", header_.width,
                       too_many ? "a field that holds the delimiter needs quotes around it"
                                : "it is cut short, or a field with a line break lacks its quotes",
                       header_.width == 1 ? ", or take whole lines with --input-format text" : "");
  }

  const InputOptions& options_;
  Header header_;
  Window window_;
  uint64_t start_;
  std::optional<uint64_t> at_;
  CsvRow row_;
};

}  // namespace

std::unique_ptr<Feed> csv_feed(const InputOptions& options, InputFormat format,
                               std::unique_ptr<Stream> stream, uint64_t offset) {
  Header header = settle_header(options, format, peek(stream, kHeaderReach));
  return std::make_unique<CsvFeed>(options, std::move(header), std::move(stream), offset);
}

}  // namespace tokmill
