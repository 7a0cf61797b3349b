#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_record.hpp"
#include "lib/corpus/packed_list.hpp"
#include "lib/corpus/serial_reader.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {
namespace {

struct Reading {
  std::vector<std::string> entries;  // Each text with its line, and the line of each fault.
  /// The last place to resume from, with the lines and entries before it.
  ReadPoint point;
  uint64_t lines = 0;
  size_t entries_before = 0;
};

Reading read(const InputOptions& options, const Input& input, ReadPoint start = {},
             uint64_t lines = 0) {
  Reading reading;
  SerialReader reader(options, {&input, 1}, start);
  uint64_t member = start.member;
  for (DocumentBatch batch; reader.next(batch);) {
    if (batch.member.number != member) lines = 0;
    member = batch.member.number;
    for (const TextPart& part : batch.parts) {
      require(utf8::find_invalid(part.text) == part.text.npos, "texts are valid UTF-8");
      reading.entries.push_back(fmt::format("{} {} {} {}", lines + part.line, part.broken,
                                            part.ends_document, part.text));
    }
    lines += batch.lines;
    if (batch.next_offset && (reading.point.offset == 0 || lines % 2 == 0)) {
      reading.point = *batch.next_point();
      reading.lines = lines;
      reading.entries_before = reading.entries.size();
    }
  }
  return reading;
}

/// The first byte chooses the options that all formats have.
void check(InputOptions options, std::string_view bytes) {
  const auto choice = uint8_t(bytes[0]);
  options.keep_empty = (choice & 1) != 0;
  options.on_error = (choice & 2) != 0 ? OnError::kSkip : OnError::kReplace;
  if ((choice & 4) != 0 && options.format != InputFormat::kAuto &&
      options.format != InputFormat::kText)
    options.max_record = 24;
  if ((choice & 8) != 0) options.encoding = "latin1";  // Also makes the file a stream.
  const std::string path = scratch_file("corpus", bytes.substr(1));
  const Input input{path, *status_of(path)};
  const Reading whole = read(options, input);

  options.chunk_size = 1 + 3 * (choice >> 4);
  Reading chunked = read(options, input);
  require(chunked.entries == whole.entries, "chunks change nothing");
  if (chunked.point.offset == 0) return;
  options.chunk_size += 5;
  chunked.entries.resize(chunked.entries_before);
  for (std::string& entry : read(options, input, chunked.point, chunked.lines).entries)
    chunked.entries.push_back(std::move(entry));
  require(chunked.entries == whole.entries, "resuming changes nothing");
}

}  // namespace

void records(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const auto choice = uint8_t(bytes[0]);
  InputOptions options{.format = InputFormat(choice % 4)};
  if (options.format == InputFormat::kText) options.unit = DocumentUnit(choice / 4 % 4);
  if (options.unit == DocumentUnit::kSeparated) options.separator = "=a=";
  if (choice >= 128) options.keys = {"a.b"};
  check(options, bytes.substr(1));
}

void csv(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const auto choice = uint8_t(bytes[0]);
  InputOptions options{.format = (choice & 1) != 0 ? InputFormat::kTsv : InputFormat::kCsv,
                       .has_quotes = (choice & 6) != 6,
                       .has_escapes = (choice & 16) != 0};
  if ((choice & 8) != 0) options.header_line = choice >> 6;
  if (options.header_line == 0) options.keys = {"1"};
  check(options, bytes.substr(1));
}

void wet(std::string_view bytes) {
  if (!bytes.empty()) check({.format = InputFormat::kWet}, bytes);
}

/// Also the codecs, and all that tells formats apart.
void archives(std::string_view bytes) {
  if (!bytes.empty()) check({}, bytes);
}

void large_records(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto outcome = [&](auto method) {
    Buffer<char> json(bytes);
    std::vector<Buffer<char>> spare;
    JsonRecordReader reader("a.b");
    const RecordTexts& record = (reader.*method)(json, spare);
    std::vector<std::string> texts(record.texts.begin(), record.texts.end());
    for (std::string_view list = record.packed; !list.empty();) texts.emplace_back(take_item(list));
    if (!record.fault.empty() && !record.repaired) texts.clear();
    return std::tuple(texts, record.fault.empty(), record.repaired);
  };
  require(outcome(&JsonRecordReader::read_large) == outcome(&JsonRecordReader::read_whole),
          "the scanner reads what simdjson does");
}

}  // namespace tokmill::fuzz
