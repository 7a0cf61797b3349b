#include "lib/corpus/detection.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/json.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/foreign_formats.hpp"
#include "lib/corpus/json/json_scanner.hpp"
#include "lib/io/stream.hpp"
#include "lib/io/tar_reader.hpp"
#include "lib/io/transcoding.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

/// The extension of a compressed file, with how such a file starts.
// clang-format off
constexpr std::pair<std::string_view, std::string_view> kCompressed[] = {
    {".zst", "\x28\xB5\x2F"}, {".zstd", "\x28\xB5\x2F"},
    {".gz", "\x1F"}, {".gzip", "\x1F"}, {".bgz", "\x1F"}, {".bgzf", "\x1F"},
    {".xz", "\xFD" "7zXZ"}, {".lzma", {"]\0\0", 3}},
    {".bz2", "BZh"}, {".bzip2", "BZh"},
    {".lz4", "\x04\x22\x4D"}};

constexpr std::pair<std::string_view, InputFormat> kExtensions[] = {
    {".jsonl", InputFormat::kJsonl}, {".ndjson", InputFormat::kJsonl},
    {".parquet", InputFormat::kParquet}, {".pq", InputFormat::kParquet},
    {".txt", InputFormat::kText}, {".text", InputFormat::kText}, {".md", InputFormat::kText},
    {".json", InputFormat::kJson}, {".csv", InputFormat::kCsv}, {".tsv", InputFormat::kTsv},
    {".arrow", InputFormat::kArrow}, {".arrows", InputFormat::kArrow},
    {".feather", InputFormat::kArrow}, {".wet", InputFormat::kWet}};
// clang-format on

/// The file's name in lower case, without the extensions of its compression.
fs::path inner_name(const std::string& path) {
  fs::path name = ascii_lower(fs::path(path).filename().native());
  while (name.has_extension() && is_named_compressed(name)) name = name.stem();
  return name;
}

bool opens_object(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

/// kAuto if the name does not tell.
InputFormat format_by_extension(const std::string& path) {
  const std::string extension = inner_name(path).extension();
  InputFormat named = InputFormat::kAuto;
  for (const auto& [known, format] : kExtensions) {
    if (extension == known) named = format;
  }
  return named;
}

/// The same, as far as the options let it count.
InputFormat format_by_name(const InputOptions& options, const std::string& path) {
  const InputFormat named = format_by_extension(path);
  // Whoever says what a document is means a tree of files as text, package.json and all.
  const bool may_be_text = named != InputFormat::kJsonl && named != InputFormat::kParquet;
  return options.unit != DocumentUnit::kLine && may_be_text ? InputFormat::kText : named;
}

bool is_lfs_pointer(const InputOptions& options, const Input& input, std::string_view head) {
  return head.starts_with("version https://git-lfs") &&
         (head.find("\noid sha256:") != head.npos || is_named_records(options, input.path));
}

std::optional<InputFormat> table_by_magic(std::string_view head) {
  // Parquet's magic, and the first byte of a page's header.
  if (head.starts_with("PAR1\x15")) return InputFormat::kParquet;
  // A stream goes on with the size of its schema, which is far below 16 MiB.
  const bool is_stream = head.starts_with(kArrowStreamStart) && head.size() >= 8 && head[7] == '\0';
  if (is_stream || head.starts_with(kArrowFileStart)) return InputFormat::kArrow;
  return std::nullopt;
}

bool starts_warc_record(std::string_view head) {
  head = trim(utf8::without_mark(head));
  const std::string_view line = trim(head.substr(0, head.find('\n')));
  return line.starts_with("WARC/") && line.find_first_not_of("0123456789.", 5) == line.npos &&
         ascii_lower(head).find("\nwarc-type:") != std::string::npos;
}

/// The encoding of text that seems to be UTF-16 without a byte order mark. Otherwise empty.
std::string_view guess_wide_encoding(const InputOptions& options, std::string_view head) {
  size_t wide_characters = 0;
  for (size_t i = 0; i + 1 < head.size(); i += 2)
    wide_characters += (head[i] == '\0') != (head[i + 1] == '\0');
  const bool nul_separates = options.separator.find('\0') != std::string::npos;
  if (nul_separates || head.size() < 8 || wide_characters * 5 <= head.size() * 2) return "";
  return head[0] == '\0' ? "utf-16be" : "utf-16le";
}

/// Whether it is HTML, XML, or one JSON object that tells of an error and has no text.
bool is_error_page(const InputOptions& options, std::string_view head) {
  constexpr std::string_view kTags[] = {"<!doctype", "<!--",   "<?xml", "<html", "<head",
                                        "<body",     "<title", "<h1",   "<error"};
  constexpr std::string_view kFields[] = {"error", "errors", "message", "detail", "code", "status"};
  const std::string page = ascii_lower(trim(utf8::without_mark(head)));
  if (std::ranges::any_of(kTags, [&](std::string_view tag) { return page.starts_with(tag); }))
    return true;
  if (!opens_object(page)) return false;
  try {
    const Json reply = Json::parse(page);
    const auto has = [&](std::string_view field) { return reply.contains(ascii_lower(field)); };
    return std::ranges::any_of(kFields, has) && std::ranges::none_of(options.keys, has);
  } catch (const Error&) {
    return false;
  }
}

void refuse_error_page(const InputOptions& options, const Input& input, std::string_view head,
                       std::string_view kind) {
  if (!is_error_page(options, head)) return;
  throw Error("{}: this is no {}, but seems to be a server's error page; download the file again",
              input.name(), kind);
}

/// For a file that is known by now to be no tar archive, Arrow or WET. Throws an Error if it has
/// the name of one, as a failed download does.
void check_not_misnamed(const InputOptions& options, const Input& input, std::string_view head) {
  const bool is_named_tar = is_named_archive(input.path);
  const InputFormat named = format_by_extension(input.path);
  if (named == InputFormat::kWet) refuse_error_page(options, input, head, "WET file");
  if (!is_named_tar && named != InputFormat::kArrow) return;
  const std::string_view kind = is_named_tar ? "tar archive" : "Arrow data";
  refuse_error_page(options, input, head, kind);
  if (options.format != InputFormat::kAuto) return;
  throw Error(
      "{}: this is no {}, whatever its name says; download the file again, or say what it is with "
      "--input-format",
      input.name(), kind);
}

/// Throws an Error for a well-known binary format, unless the user says that it is text and it
/// can be.
void check_not_foreign(const InputOptions& options, const Input& input, std::string_view head) {
  const bool may_be_text = !has_invalid_utf8(head, head.size() == kHeadSize);
  if (may_be_text && options.format == InputFormat::kText) return;
  const std::string foreign =
      describe_foreign_format(options, inner_name(input.path), head, advise_choosing(input));
  if (foreign.empty()) return;
  throw Error("{}: this seems to be {}{}", input.name(), foreign,
              may_be_text ? "; if it is text after all, pass --input-format text" : "");
}

/// Throws an Error for binary data of no known format. Records may have a damaged one among them,
/// which is a matter for --on-error.
void check_not_binary(const InputOptions& options, const Input& input, std::string_view head) {
  constexpr size_t kEmptyTarSize = 1024;
  const bool is_declared = options.format == InputFormat::kText || !options.encoding.empty();
  const bool is_wide =
      !declared_encoding(head, "").empty() || !guess_wide_encoding(options, head).empty();
  if (is_declared || is_wide || opens_object(utf8::without_mark(head)) ||
      !has_many_controls(options, head))
    return;
  if (has_invalid_utf8(head, head.size() == kHeadSize)) {
    throw Error(
        "{}: this seems to be binary data, which is no text; leave it out, or {}; if it is text "
        "after all, pass --encoding or --input-format text",
        input.name(), advise_choosing(input));
  }
  const bool is_records =
      options.format != InputFormat::kAuto || is_named_records(options, input.path);
  if (!is_records && head.size() >= kEmptyTarSize && head.find_first_not_of('\0') == head.npos) {
    throw Error(
        "{}: this starts with nothing but zero bytes, as an empty tar archive or an unfinished "
        "download does; if it is text after all, pass --input-format text",
        input.name());
  }
}

/// The format of Parquet, Arrow or WET that has no magic bytes, or has lost them.
std::optional<InputFormat> raw_format_without_magic(const InputOptions& options, const Input& input,
                                                    std::string_view head) {
  if (is_table(options.format) || options.format == InputFormat::kWet) return options.format;
  if (options.format != InputFormat::kAuto) return std::nullopt;
  if (starts_warc_record(head)) return InputFormat::kWet;
  const InputFormat named = format_by_name(options, input.path);
  if (named == InputFormat::kParquet && !opens_object(utf8::without_mark(head))) return named;
  if (named == InputFormat::kWet && utf8::without_mark(head).starts_with("WARC/")) return named;
  // Early streams have no magic, and a failed download may have too little of it.
  const bool may_be_arrow = has_controls(options, head.substr(0, 8)) ||
                            kArrowFileStart.starts_with(head) || head.starts_with('\xFF');
  if (named == InputFormat::kArrow && may_be_arrow) return named;
  return std::nullopt;
}

/// Whether JSON starts with an array, or with an object that is spread over lines.
bool is_no_jsonl(std::string_view head, bool is_named_json) {
  head = trim(head);
  if (head.starts_with('[')) return is_named_json || opens_object(head.substr(1));
  const size_t line_end = std::min(head.find_first_of("\r\n"), head.size());
  const std::string_view line = trim(head.substr(0, line_end));
  // A broken first record of JSONL may end like that too, but another record follows it.
  return opens_object(head) && trim(head.substr(line_end)).starts_with('"') &&
         (line == "{" || (is_named_json && line.ends_with(',')));
}

/// Whether a sound record near the start goes on past the end of its line.
bool has_spread_record(const PeekText& peek_text) {
  constexpr size_t kReach = size_t{1} << 20;
  constexpr size_t kLongReach = size_t{16} << 20;
  Buffer<char> bytes(peek_text(kReach));
  const bool has_long_line = bytes.size() == kReach && view(bytes).find('\n') == std::string::npos;
  if (has_long_line) bytes = Buffer<char>(peek_text(kLongReach));
  const bool has_more = bytes.size() == (has_long_line ? kLongReach : kReach);
  const std::string_view text = trim(utf8::without_mark(view(bytes)));
  for (size_t at = 0; at < text.size();) {
    const size_t line_end = text.find('\n', at);
    if (line_end == text.npos) break;
    const std::string_view line = trim(text.substr(at, line_end - at));
    const bool seems_whole = line.ends_with('}') && text.substr(line_end + 1).starts_with('{');
    JsonScan scan{JsonScan::Status::kMalformed, line_end};
    if (line.starts_with('{') && !seems_whole) scan = scan_json_value(text, at);
    const bool is_sound = scan.status == JsonScan::Status::kValid ||
                          (scan.status == JsonScan::Status::kCutShort && has_more && at == 0);
    if (is_sound && scan.end > line_end) return true;
    at = std::max(line_end, text.rfind('\n', scan.end)) + 1;
  }
  return false;
}

}  // namespace

std::optional<std::string> find_compressed(const std::string& path,
                                           const std::function<bool(const std::string&)>& exists) {
  for (const auto& [extension, magic] : kCompressed) {
    if (std::string named = path + std::string(extension); exists(named)) return named;
  }
  return std::nullopt;
}

bool is_named_compressed(const std::string& path) {
  const std::string lower = ascii_lower(path);
  return std::any_of(std::begin(kCompressed), std::end(kCompressed),
                     [&](const auto& kind) { return lower.ends_with(kind.first); });
}

bool is_named_archive(const std::string& path) {
  constexpr std::string_view kNames[] = {".tar", ".tgz", ".txz", ".tbz", ".tbz2", ".tzst"};
  const std::string extension = inner_name(path).extension();
  return std::find(std::begin(kNames), std::end(kNames), extension) != std::end(kNames);
}

bool is_named_parquet(const InputOptions& options, const std::string& path) {
  const bool is_chosen = options.format != InputFormat::kAuto;
  return (is_chosen ? options.format : format_by_name(options, path)) == InputFormat::kParquet;
}

bool is_named_records(const InputOptions& options, const std::string& path) {
  const InputFormat format = format_by_name(options, path);
  return format != InputFormat::kAuto && format != InputFormat::kText &&
         !path.ends_with(".errors.jsonl") && !path.ends_with(".manifest.json");
}

void check_not_stub(const InputOptions& options, const Input& input, std::string_view head) {
  constexpr size_t kShorterThanAny = 13;
  if (ascii_lower(input.path).ends_with(".lz4"))
    refuse_error_page(options, input, head, "lz4 data");
  if (!input.status.is_regular || input.status.size > kShorterThanAny || is_compressed(head))
    return;
  for (const auto& [extension, magic] : kCompressed) {
    if (ascii_lower(input.path).ends_with(extension) &&
        (magic.starts_with(head) || head.starts_with(magic))) {
      throw Error(
          "{}: the compressed data is cut short at byte {}; copy or download the file again",
          input.name(), head.size());
    }
  }
}

bool is_archive(const std::string& path, std::string_view head) {
  // One that is empty, or that ends or is damaged within its first header, has only its name.
  const bool may_be_header = head.empty() || head.find(std::string(8, '\0')) != head.npos;
  return is_tar(head) || (may_be_header && is_named_archive(path));
}

std::optional<InputFormat> detect_raw_format(const InputOptions& options, const Input& input,
                                             std::string_view head) {
  if (is_lfs_pointer(options, input, head))
    throw Error("{}: this is a Git LFS pointer, not the data; run: git lfs pull", input.name());
  const bool is_auto = options.format == InputFormat::kAuto;
  if (const auto table = table_by_magic(head)) {
    if (is_auto || options.format == table) return table;
    throw Error("{}: this is {} data, and cannot be read as {}", input.name(),
                table == InputFormat::kParquet ? "Parquet" : "Arrow", name_of(options.format));
  }
  check_not_foreign(options, input, head);
  if (const auto format = raw_format_without_magic(options, input, head)) return format;
  check_not_misnamed(options, input, head);
  check_not_binary(options, input, head);
  return std::nullopt;
}

InputFormat detect_text_format(const InputOptions& options, const Input& input,
                               const PeekText& peek_text) {
  if (options.format != InputFormat::kAuto) return options.format;
  const std::string head(utf8::without_mark(peek_text(kHeadSize)));
  if (const std::string_view encoding = guess_wide_encoding(options, head); !encoding.empty()) {
    throw Error(
        "{}: this seems to be UTF-16 without a byte order mark; pass --encoding {}, or take it as "
        "it is with --input-format text",
        input.name(), encoding);
  }
  const InputFormat named = format_by_name(options, input.path);
  if (named != InputFormat::kText || options.needs_records) {
    if (is_no_jsonl(head, named == InputFormat::kJson)) return InputFormat::kJson;
    if (named == InputFormat::kJson)
      return has_spread_record(peek_text) ? InputFormat::kJson : InputFormat::kJsonl;
    if (named == InputFormat::kJsonl || opens_object(head)) return InputFormat::kJsonl;
    if (named == InputFormat::kCsv || named == InputFormat::kTsv) return named;
  }
  if (options.needs_records) return InputFormat::kJsonl;
  if (options.delimiter || options.header_line || !options.has_quotes || options.has_escapes)
    return InputFormat::kCsv;
  if (options.keys != InputOptions().keys && !trim(head).empty()) {
    throw Error(
        "{}: --key is for records, and this seems to be plain text; settle it with --input-format",
        input.name());
  }
  return InputFormat::kText;
}

bool may_be_array_of_strings(const InputOptions& options, const Input& input,
                             std::string_view head) {
  head = trim(utf8::without_mark(head));
  return head.starts_with('[') && trim(head.substr(1)).starts_with('"') &&
         options.format == InputFormat::kAuto &&
         format_by_name(options, input.path) == InputFormat::kAuto;
}

}  // namespace tokmill
