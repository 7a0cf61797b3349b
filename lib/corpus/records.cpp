#include "lib/corpus/records.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json_record.hpp"
#include "lib/corpus/plain_text.hpp"

namespace tokmill {
namespace {

std::string too_large(const InputOptions& options) {
  return fmt::format(
      "the record is larger than --max-record, {} bytes; raise that, or check the "
      "input's format",
      options.max_record);
}

}  // namespace

RecordReader::RecordReader(const InputOptions& options) : options_(options) {
  for (const std::string& key : options.keys)
    json_.push_back(std::make_unique<JsonRecordReader>(key));
}

RecordReader::~RecordReader() = default;

void RecordReader::read(Shard& shard, DocumentBatch& out) {
  std::span<char> bytes = shard.text();
  out.input = shard.input;
  out.is_plain_text = shard.format == InputFormat::kText;
  out.doubts.clear();
  out.parts.clear();
  out.faults.clear();
  out.ends_shard = true;
  out.raw_size = shard.raw_size;
  out.size = bytes.size();
  out.lines = out.empty_documents = 0;
  if (shard.starts_input && !options_.python_lines &&
      std::string_view(bytes.data(), bytes.size()).starts_with(utf8::kByteOrderMark)) {
    bytes = bytes.subspan(utf8::kByteOrderMark.size());
  }
  const std::string_view text(bytes.data(), bytes.size());
  if (shard.format == InputFormat::kText) {
    read_plain_text(options_, text, shard, out);
    if (shard.overflows) {
      out.add_broken(out.parts.empty() ? 0 : out.parts.back().line, too_large(options_));
      out.faults.back().fatal = true;
    }
    return;
  }
  // Reading rewrites the bytes, so each column but the last has a copy.
  for (size_t column = 0; column < json_.size(); ++column) {
    const bool last = column + 1 == json_.size();
    read_json_lines(last ? bytes : std::span<char>(shard.spare.emplace_back(bytes)),
                    uint8_t(column), shard, out);
  }
}

void RecordReader::read_json_lines(std::span<char> bytes, uint8_t column, Shard& shard,
                                   DocumentBatch& out) {
  const std::string_view text(bytes.data(), bytes.size());
  out.lines = 0;
  for (size_t at = 0; at < text.size(); ++out.lines) {
    const size_t end = std::min(text.find('\n', at), text.size());
    read_json_line(bytes.subspan(at, end - at), column, shard, out);
    at = end + 1;
  }
}

void RecordReader::read_json_line(std::span<char> line, uint8_t column, Shard& shard,
                                  DocumentBatch& out) {
  const auto number = uint32_t(out.lines);
  if (line.size() > options_.max_record) return out.add_broken(number, too_large(options_));
  if (trim({line.data(), line.size()}).empty()) return;
  auto& [texts, fault, repaired] = json_[column]->read(line, shard.spare);
  if (!fault.empty() && !(repaired && options_.on_error == OnError::kReplace)) {
    return out.add_broken(number, std::move(fault));
  }
  if (!fault.empty()) out.faults.push_back({out.parts.size(), number, std::move(fault)});
  if (!options_.keep_empty) std::erase(texts, "");
  if (texts.empty() && options_.keep_empty)
    out.parts.push_back({.line = number, .absent = true, .column = column});
  out.empty_documents += texts.empty() && !options_.keep_empty;
  for (size_t i = 0; i < texts.size(); ++i) {
    out.parts.push_back({.text = texts[i],
                         .line = number,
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
      shares.push_back(
          {.input = whole.input, .is_plain_text = whole.is_plain_text, .ends_shard = false});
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
