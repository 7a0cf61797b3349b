#include "lib/corpus/records.hpp"

#include <simdjson.h>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_record.hpp"
#include "lib/corpus/packed_list.hpp"
#include "lib/corpus/portions.hpp"
#include "lib/corpus/table/csv_rows.hpp"
#include "lib/corpus/text/plain_text.hpp"

namespace tokmill {
namespace {

std::span<char> after_byte_order_mark(std::span<char> bytes) {
  return bytes.last(utf8::without_mark({bytes.data(), bytes.size()}).size());
}

/// How many lines of JSONL end with this one, whose end is included. Blank ones that end in a lone
/// CR are not told apart from it.
size_t lines_ending_with(std::string_view line) {
  if (!line.ends_with('\r')) return 1;
  const std::string_view blanks = line.substr(line.find_last_not_of(" \t\r") + 1);
  return size_t(std::count(blanks.begin(), blanks.end(), '\r'));
}

}  // namespace

RecordReader::RecordReader(const InputOptions& options)
    : options_(options),
      fields_(options.fields),
      fields_spare_text_(options.fields.joined.empty() && !options.takes_whole_records() &&
                         !fields_.reads(options.keys[0])) {
  assert(!options.fields.is_used() || options.keys.size() == 1);
  for (const std::string& key : options.keys)
    json_.push_back(std::make_unique<JsonRecordReader>(key));
}

RecordReader::~RecordReader() = default;

void RecordReader::read(Chunk& chunk, DocumentBatch& out) {
  out.input = chunk.input;
  out.member = chunk.member;
  out.is_ignored_member = chunk.is_ignored_member;
  out.has_packed_parts = false;
  out.format = chunk.format;
  out.doubts = chunk.doubts;
  out.parts.clear();
  out.faults.clear();
  out.ends_chunk = true;
  out.raw_size = chunk.raw_size;
  out.size = chunk.text().size() + chunk.passed_over;
  out.lines = chunk.lines;
  out.empty_documents = 0;
  out.filtered_records = 0;
  out.fields_seen = {.others = chunk.columns};
  out.kept.clear();
  // Going on from 0 would read an empty input a second time.
  out.next_offset = chunk.next_offset == 0 ? std::nullopt : chunk.next_offset;
  out.frames = chunk.frames;
  if (has_cells(chunk.format)) {
    read_cells(chunk, out);
  } else {
    read_lines(chunk, out);
  }
  for (Fault& fault : out.faults) {
    if (chunk.transcoded && fault.cause.starts_with(Fault::kInvalidUtf8))
      fault.cause = "bytes that are no character in the file's encoding";
  }
}

void RecordReader::read_lines(Chunk& chunk, DocumentBatch& out) {
  std::span<char> bytes = chunk.text();
  if (chunk.starts_input && !options_.python_lines) bytes = after_byte_order_mark(bytes);
  if (chunk.format == InputFormat::kText) {
    read_plain_text(options_, {bytes.data(), bytes.size()}, chunk, out);
  } else {
    read_jsonl(bytes, chunk, out);
  }
}

void RecordReader::read_jsonl(std::span<char> bytes, Chunk& chunk, DocumentBatch& out) {
  // Only what lies ahead is searched, as reading rewrites the bytes.
  std::string_view rest(bytes.data(), bytes.size());
  const char* line_feed = nullptr;  // The next, or the end.
  const char* first_return = rest.data() + std::min(rest.find('\r'), rest.size());
  while (!rest.empty()) {
    if (line_feed == nullptr || line_feed < rest.data())
      line_feed = rest.data() + std::min(rest.find('\n'), rest.size());
    auto size = size_t(line_feed - rest.data());
    if (first_return < line_feed) size = std::min(size, find_jsonl_return(rest, 0, size));
    // The end of a record that is too large may not be in the chunk.
    const size_t lines =
        size > options_.max_record ? 1 : lines_ending_with(rest.substr(0, size + 1));
    // Files that were joined keep their marks.
    read_json(after_byte_order_mark(bytes.last(rest.size()).first(size)), uint32_t(out.lines),
              chunk, out);
    out.lines += lines;
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
}

void RecordReader::read_cells(Chunk& chunk, DocumentBatch& out) {
  const std::vector<Cell>& cells = chunk.cells;
  std::optional<uint32_t> finished_row;  // Whose fields have left nothing to do.
  for (size_t i = 0, begin = 0; i < cells.size(); begin = cells[i++].end) {
    const Cell& cell = cells[i];
    const std::span<char> bytes(chunk.bytes.data() + begin, cell.end - begin);
    const size_t faults = out.faults.size();
    if (cell.line == finished_row) continue;
    if (cell.kind == Cell::Kind::kJson) {
      read_json(bytes, cell.line, chunk, out);
    } else if (cell.kind == Cell::Kind::kFields) {
      if (options_.fields.joined.empty()) out.size -= bytes.size();
      if (!read_fields({bytes.data(), bytes.size()}, cell.line, chunk, out))
        finished_row = cell.line;
    } else if (cell.kind == Cell::Kind::kBroken || cell.kind == Cell::Kind::kFatal) {
      out.add_broken(cell.line, {bytes.data(), bytes.size()});
      out.faults.back().fatal = cell.kind == Cell::Kind::kFatal;
    } else if (cell.kind == Cell::Kind::kList) {
      out.size -= kItemOverhead * set_list({bytes.data(), bytes.size()}, chunk);
      add_document(record_, cell.line, cell.column, out);
    } else {
      set_text(cell.kind, bytes, chunk);
      add_document(record_, cell.line, cell.column, out);
    }
    // A whole array may be on one line.
    if (chunk.first_number && out.faults.size() > faults)
      out.faults[faults].cause += fmt::format(" (record {})", *chunk.first_number + i);
  }
}

void RecordReader::note_invalid(std::string_view text) {
  if (record_.fault.empty()) record_.fault = describe_invalid_byte(text[utf8::find_invalid(text)]);
  record_.repaired = true;
}

void RecordReader::set_text(Cell::Kind kind, std::span<char> bytes, Chunk& chunk) {
  record_.clear();
  std::string_view text(bytes.data(), bytes.size());
  if (kind != Cell::Kind::kText) text = unquote(bytes, kind == Cell::Kind::kEscaped);
  if (!simdjson::validate_utf8(text)) {
    note_invalid(text);
    text = view(chunk.spare.emplace_back(utf8::repair(text)));
  }
  record_.texts.push_back(text);
}

/// Returns how many items it has.
size_t RecordReader::set_list(std::string_view list, Chunk& chunk) {
  record_.clear();
  record_.packed = list;
  size_t items = 0;
  for (std::string_view rest = list; !rest.empty(); ++items) {
    const std::string_view text = take_item(rest);
    if (!text.empty() && !simdjson::validate_utf8(text)) note_invalid(text);
  }
  if (record_.repaired) {
    Buffer<char>& repaired = chunk.spare.emplace_back();
    while (!list.empty()) pack_item(repaired, utf8::repair(take_item(list)));
    record_.packed = view(repaired);
  }
  return items;
}

void RecordReader::read_json(std::span<char> json, uint32_t line, Chunk& chunk,
                             DocumentBatch& out) {
  if (json.size() > options_.max_record) return out.add_broken(line, describe_too_large(options_));
  if (trim({json.data(), json.size()}).empty()) return;
  if (options_.fields.is_used()) {
    if (fields_spare_text_) return read_json_with_fields(json, line, chunk, out);
    if (!read_fields({json.data(), json.size()}, line, chunk, out)) return;
  }
  if (options_.takes_whole_records()) {
    set_text(Cell::Kind::kText, json, chunk);
    return add_document(record_, line, 0, out);
  }
  // Reading rewrites the bytes, so each column but the last has a copy.
  for (size_t column = 0; column < json_.size(); ++column) {
    const std::span<char> own = column + 1 == json_.size() ? json : chunk.spare.emplace_back(json);
    add_document(json_[column]->read(own, chunk.spare), line, uint8_t(column), out);
  }
}

/// The text is most of a record, and so is passed over only once.
void RecordReader::read_json_with_fields(std::span<char> json, uint32_t line, Chunk& chunk,
                                         DocumentBatch& out) {
  outline_.recycle();
  RecordTexts& record = json_[0]->read(json, chunk.spare, &outline_);
  if (takes_record(view(outline_), line, out)) add_document(record, line, 0, out);
}

/// If not, it has been counted as filtered, or added as broken.
bool RecordReader::takes_record(std::string_view fields, uint32_t line, DocumentBatch& out) {
  const bool is_untyped = out.format == InputFormat::kCsv || out.format == InputFormat::kTsv;
  std::string fault = fields_.load(fields, is_untyped, out);
  try {
    if (fault.empty() && !fields_.passes()) {
      ++out.filtered_records;
      return false;
    }
  } catch (const Error& error) {
    fault = error.what();
  }
  if (!fault.empty()) {
    out.add_broken(line, std::move(fault));
    return false;
  }
  kept_.clear();
  fields_.append_kept(kept_);
  return true;
}

/// Returns whether the record's text is still to be read.
bool RecordReader::read_fields(std::string_view fields, uint32_t line, Chunk& chunk,
                               DocumentBatch& out) {
  if (!takes_record(fields, line, out)) return false;
  if (options_.fields.joined.empty()) return true;
  fields_.join(chunk.spare, record_);
  add_document(record_, line, 0, out);
  return false;
}

void RecordReader::add_document(RecordTexts& record, uint32_t line, uint8_t column,
                                DocumentBatch& out) {
  auto& [texts, packed, fault, repaired] = record;
  if (!fault.empty() && !(repaired && options_.on_error == OnError::kReplace)) {
    return out.add_broken(line, std::move(fault));
  }
  const size_t first = out.parts.size();
  if (!fault.empty()) out.faults.push_back({first, line, std::move(fault)});
  TextPart part{.line = line, .ends_document = false, .starts_document = false, .column = column};
  if (!packed.empty()) add_list_parts(packed, part, options_.keep_empty, out);
  for (const std::string_view text : texts) {
    part.text = text;
    if (options_.keep_empty || !text.empty()) out.parts.push_back(part);
  }
  if (out.parts.size() > first) {
    out.parts[first].starts_document = true;
    out.parts.back().ends_document = true;
  } else if (options_.keep_empty) {
    out.parts.push_back({.line = line, .absent = true, .column = column});
  } else {
    // Nothing of it is kept, so neither is a repair to its other fields.
    if (!out.faults.empty() && out.faults.back().part == first) out.faults.pop_back();
    ++out.empty_documents;
    return;
  }
  if (kept_.empty()) return;
  out.parts[first].kept = uint32_t(kept_.size());
  out.kept += kept_;
}

}  // namespace tokmill
