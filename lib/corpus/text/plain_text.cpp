#include "lib/corpus/text/plain_text.hpp"

#include <simdjson.h>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

size_t line_end_size(std::string_view text) {
  return text.starts_with('\n') ? 1 : text.starts_with("\r\n") ? 2 : 0;
}

struct Record {
  size_t size;
  size_t with_ending;
};

Record without_line_end(std::string_view text, size_t line_feed) {
  return {line_feed - (line_feed > 0 && text[line_feed - 1] == '\r'), line_feed + 1};
}

Record first_record(const InputOptions& options, std::string_view text) {
  size_t at = text.npos;
  switch (options.unit) {
    case DocumentUnit::kFile: break;
    case DocumentUnit::kLine: at = text.find('\n'); break;
    case DocumentUnit::kParagraph:
      for (at = text.find('\n'); at < text.size() - 1 && line_end_size(text.substr(at + 1)) == 0;) {
        at = text.find('\n', at + 1);
      }
      break;
    case DocumentUnit::kSeparated:
      at = text.find(options.separator);
      if (at != text.npos) return {at, at + options.separator.size()};
  }
  return at == text.npos ? Record{text.size(), text.size()} : without_line_end(text, at);
}

Record first_python_line(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && text[size] != '\n' && text[size] != '\r') ++size;
  return {size,
          std::min(text.size(), size + std::max<size_t>(1, line_end_size(text.substr(size))))};
}

std::string_view find_doubt(const InputOptions& options, std::string_view text) {
  const auto has = [](std::string_view in, std::string_view part) {
    return in.find(part) != in.npos;
  };
  if (options.python_lines) {
    return text.starts_with(utf8::kByteOrderMark) ? "the byte order mark stays in the first word, "
                                                    "as in fairseq; remove it from the file"
                                                  : "";
  }
  if (options.unit == DocumentUnit::kSeparated) {
    const bool misses =
        has(options.separator, "\n") && has(text, "\r\n") && !has(text, options.separator);
    return misses ? "the lines end in CRLF, which --doc-separator has to spell as \\r\\n" : "";
  }
  const bool only_cr = options.unit != DocumentUnit::kFile && !has(text, "\n") && has(text, "\r");
  return only_cr ? "a CR alone does not end a line; if it should, pass --doc-separator '\\r'" : "";
}

/// Breaks or repairs the last part if it is not valid UTF-8.
void check_last_part(const InputOptions& options, Chunk& chunk, DocumentBatch& out) {
  TextPart& part = out.parts.back();
  const size_t bad = utf8::find_invalid(part.text);
  if (bad == std::string_view::npos) return;
  out.faults.push_back({out.parts.size() - 1, part.line + count_lines(part.text.substr(0, bad)),
                        describe_invalid_byte(part.text[bad])});
  part.broken = options.on_error != OnError::kReplace;
  part.text = part.broken ? "" : view(chunk.spare.emplace_back(utf8::repair(part.text)));
}

/// Its end is not known, so reading cannot go on. None of it is handed to the job.
void refuse_last_part(const InputOptions& options, DocumentBatch& out) {
  TextPart& part = out.parts.back();
  out.faults.push_back({out.parts.size() - 1, part.line, describe_too_large(options), true});
  part.text = {};
  part.broken = true;
}

}  // namespace

uint32_t count_lines(std::string_view text) {
  uint32_t lines = 0;
  for (; !text.empty(); text.remove_prefix(std::min<size_t>(text.size(), 240))) {
    uint8_t in_block = 0;  // A byte, so that the loop is vectorized at full width.
    for (const char c : text.substr(0, 240)) in_block = uint8_t(in_block + (c == '\n'));
    lines += in_block;
  }
  return lines;
}

void read_plain_text(const InputOptions& options, std::string_view text, Chunk& chunk,
                     DocumentBatch& out) {
  // A separator could part the bytes of a character only if it were invalid itself.
  const bool all_valid = simdjson::validate_utf8(text);
  const std::string_view doubt = chunk.starts_input ? find_doubt(options, text) : "";
  if (!doubt.empty()) out.doubts.push_back({0, std::string(doubt)});
  const bool cr_ends_lines = options.python_lines && text.find('\r') != text.npos;
  bool continues = chunk.begin.inside_document;
  bool is_empty_file = options.unit == DocumentUnit::kFile && chunk.starts_input;
  while (!text.empty() || is_empty_file) {
    is_empty_file = false;
    if (options.unit == DocumentUnit::kParagraph && !continues && line_end_size(text) > 0) {
      text.remove_prefix(line_end_size(text));
      ++out.lines;
      continue;
    }
    const auto [size, with_ending] =
        cr_ends_lines ? first_python_line(text) : first_record(options, text);
    const bool ends = with_ending < text.size() || !chunk.end.inside_document;
    if (size > 0 || options.keep_empty) {
      out.parts.push_back(
          {text.substr(0, size), uint32_t(out.lines), continues, ends, ends, false, !continues});
      if (chunk.overflows && with_ending == text.size()) return refuse_last_part(options, out);
      if (!all_valid) check_last_part(options, chunk, out);
    } else {
      ++out.empty_documents;
    }
    if (options.unit != DocumentUnit::kLine) {
      out.lines += count_lines(text.substr(0, with_ending));
    } else if (text[with_ending - 1] == '\n') {
      ++out.lines;
    } else if (size < with_ending && out.doubts.size() < 2) {
      out.doubts.push_back(
          {uint32_t(out.lines),
           "a lone CR ends a line here, as in fairseq; that can misalign a parallel corpus"});
    }
    text.remove_prefix(with_ending);
    continues = false;
  }
  // Separators that overlap can leave no boundary, though the records are short.
  if (chunk.overflows) {
    out.parts.push_back({.line = uint32_t(out.lines)});
    refuse_last_part(options, out);
  }
}

}  // namespace tokmill
