#include "lib/corpus/records.hpp"

#include <simdjson.h>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json_record.hpp"
#include "lib/corpus/plain_text.hpp"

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

}  // namespace

RecordReader::RecordReader(const InputOptions& options) : options_(options) {
  for (const std::string& key : options.keys)
    json_.push_back(std::make_unique<JsonRecordReader>(key));
}

RecordReader::~RecordReader() = default;

void RecordReader::read(Shard& shard, DocumentBatch& out) {
  out.input = shard.input;
  out.format = shard.format;
  out.doubts = shard.doubts;
  out.parts.clear();
  out.faults.clear();
  out.ends_shard = true;
  out.raw_size = shard.raw_size;
  out.size = shard.text().size();
  out.lines = shard.lines;
  out.empty_documents = 0;
  out.next_offset = shard.next_offset;
  if (has_cells(shard.format)) {
    read_cells(shard, out);
  } else {
    read_lines(shard, out);
  }
  for (Fault& fault : out.faults) {
    if (shard.transcoded && fault.cause.starts_with(Fault::kInvalidUtf8))
      fault.cause = "bytes that are no character in the file's encoding";
  }
}

void RecordReader::read_lines(Shard& shard, DocumentBatch& out) {
  std::span<char> bytes = shard.text();
  if (shard.starts_input && !options_.python_lines &&
      std::string_view(bytes.data(), bytes.size()).starts_with(utf8::kByteOrderMark)) {
    bytes = bytes.subspan(utf8::kByteOrderMark.size());
  }
  if (shard.format == InputFormat::kText) {
    read_plain_text(options_, {bytes.data(), bytes.size()}, shard, out);
    if (shard.overflows) {
      out.add_broken(out.parts.empty() ? 0 : out.parts.back().line, describe_too_large(options_));
      out.faults.back().fatal = true;
    }
    return;
  }
  const std::string_view text(bytes.data(), bytes.size());
  for (size_t at = 0; at < text.size(); ++out.lines) {
    const size_t end = std::min(text.find('\n', at), text.size());
    read_json(bytes.subspan(at, end - at), uint32_t(out.lines), shard, out);
    at = end + 1;
  }
}

void RecordReader::read_cells(Shard& shard, DocumentBatch& out) {
  const std::vector<Cell>& cells = shard.cells;
  for (size_t i = 0, begin = 0; i < cells.size(); begin = cells[i++].end) {
    const Cell& cell = cells[i];
    const std::span<char> bytes(shard.bytes.data() + begin, cell.end - begin);
    const size_t faults = out.faults.size();
    if (cell.kind == Cell::Kind::kJson) {
      read_json(bytes, cell.line, shard, out);
    } else if (cell.kind == Cell::Kind::kBroken || cell.kind == Cell::Kind::kFatal) {
      out.add_broken(cell.line, {bytes.data(), bytes.size()});
      out.faults.back().fatal = cell.kind == Cell::Kind::kFatal;
    } else {
      if (!cell.extends_list) record_.clear();
      if (cell.kind != Cell::Kind::kEmptyList) add_text(cell, bytes, shard);
      if (i + 1 == cells.size() || !cells[i + 1].extends_list)
        add_document(record_, cell.line, cell.column, out);
    }
    // A whole array may be on one line.
    if (shard.first_number && out.faults.size() > faults)
      out.faults[faults].cause += fmt::format(" (record {})", *shard.first_number + i);
  }
}

void RecordReader::add_text(const Cell& cell, std::span<char> bytes, Shard& shard) {
  std::string_view text(bytes.data(), bytes.size());
  if (cell.kind == Cell::Kind::kQuoted) text = undouble_quotes(bytes);
  if (!simdjson::validate_utf8(text)) {
    if (record_.fault.empty())
      record_.fault = describe_invalid_byte(text[utf8::find_invalid(text)]);
    record_.repaired = true;
    text = view(shard.spare.emplace_back(utf8::repair(text)));
  }
  record_.texts.push_back(text);
}

void RecordReader::read_json(std::span<char> json, uint32_t line, Shard& shard,
                             DocumentBatch& out) {
  if (json.size() > options_.max_record) return out.add_broken(line, describe_too_large(options_));
  if (trim({json.data(), json.size()}).empty()) return;
  // Reading rewrites the bytes, so each column but the last has a copy.
  for (size_t column = 0; column < json_.size(); ++column) {
    const std::span<char> own = column + 1 == json_.size() ? json : shard.spare.emplace_back(json);
    add_document(json_[column]->read(own, shard.spare), line, uint8_t(column), out);
  }
}

void RecordReader::add_document(RecordTexts& record, uint32_t line, uint8_t column,
                                DocumentBatch& out) const {
  auto& [texts, fault, repaired] = record;
  if (!fault.empty() && !(repaired && options_.on_error == OnError::kReplace)) {
    return out.add_broken(line, std::move(fault));
  }
  if (!fault.empty()) out.faults.push_back({out.parts.size(), line, std::move(fault)});
  if (!options_.keep_empty) std::erase(texts, "");
  if (texts.empty() && options_.keep_empty)
    out.parts.push_back({.line = line, .absent = true, .column = column});
  out.empty_documents += texts.empty() && !options_.keep_empty;
  for (size_t i = 0; i < texts.size(); ++i) {
    out.parts.push_back({.text = texts[i],
                         .line = line,
                         .ends_document = i + 1 == texts.size(),
                         .starts_document = i == 0,
                         .column = column});
  }
}

std::vector<DocumentBatch> divide(DocumentBatch& batch, size_t size, Cutter* cutter) {
  if (batch.size <= 2 * size) return {};
  DocumentBatch whole = std::move(batch);
  std::vector<DocumentBatch> shares;
  size_t filled = size;
  const auto add = [&](const TextPart& part) {
    if (filled >= size) {
      shares.push_back({.input = whole.input, .format = whole.format, .ends_shard = false});
      filled = 0;
    }
    shares.back().parts.push_back(part);
    filled += part.text.size();
  };
  auto fault = whole.faults.begin();
  for (size_t i = 0; i < whole.parts.size(); ++i) {
    TextPart rest = whole.parts[i];
    // A part of a cut document cannot be searched near its ends, where the context is missing.
    while (cutter != nullptr && rest.text.size() > 2 * (size + cutter->context())) {
      const auto cut =
          cutter->find(rest.text, size + cutter->context(), rest.text.size() - cutter->context());
      if (!cut) break;
      TextPart front = rest;
      front.text = rest.text.substr(0, *cut);
      front.ends_sequence = front.ends_document = false;
      add(front);
      rest.text.remove_prefix(*cut);
      rest.continues = true;
      rest.starts_document = false;
    }
    add(rest);
    for (; fault != whole.faults.end() && fault->part == i; ++fault) {
      fault->part = shares.back().parts.size() - 1;
      shares.back().faults.push_back(std::move(*fault));
    }
  }
  if (!shares.empty()) {
    whole.parts = std::move(shares.back().parts);
    whole.faults = std::move(shares.back().faults);
    shares.pop_back();
  }
  shares.push_back(std::move(whole));
  batch = std::move(shares.front());
  shares.erase(shares.begin());
  return shares;
}

}  // namespace tokmill
