#include "lib/corpus/detection.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

/// The extension of a compressed file, with how such a file starts.
constexpr std::pair<std::string_view, std::string_view> kCompressed[] = {{".zst", "\x28\xB5\x2F"},
                                                                         {".zstd", "\x28\xB5\x2F"},
                                                                         {".gz", "\x1F"},
                                                                         {".xz",
                                                                          "\xFD"
                                                                          "7zXZ"},
                                                                         {".bz2", "BZh"}};

std::string inner_extension(const std::string& path) {
  fs::path name = ascii_lower(fs::path(path).filename().native());
  for (const auto& [extension, magic] : kCompressed) {
    if (name.extension() == extension) name = name.stem();
  }
  return name.extension();
}

bool opens_object(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

/// kAuto if the name does not tell.
InputFormat format_by_name(const InputOptions& options, const std::string& path) {
  const std::string extension = inner_extension(path);
  if (extension == ".jsonl" || extension == ".ndjson") return InputFormat::kJsonl;
  if (extension == ".parquet" || extension == ".pq") return InputFormat::kParquet;
  // Whoever says what a document is means a tree of files as text, package.json and all.
  if (options.unit != DocumentUnit::kLine || extension == ".txt" || extension == ".text" ||
      extension == ".md") {
    return InputFormat::kText;
  }
  if (extension == ".json") return InputFormat::kJson;
  if (extension == ".csv") return InputFormat::kCsv;
  return extension == ".tsv" ? InputFormat::kTsv : InputFormat::kAuto;
}

/// Whether the name is that of a file that comes with a corpus: a README, a licence, checksums.
bool is_companion(const std::string& path) {
  const fs::path name = ascii_lower(fs::path(path).filename().native());
  const auto is_in = [](std::string_view list, const std::string& word) {
    return list.find(' ' + word + ' ') != list.npos;
  };
  const std::string extension = name.extension();
  const std::string stem = name.stem();
  return is_in(" .md5 .sha1 .sha256 .sha512 .sha256sum .md5sum .crc .sig .asc .sum ", extension) ||
         is_in(
             " _success _metadata _common_metadata dataset_info.json dataset_infos.json "
             "thumbs.db desktop.ini ",
             name) ||
         (is_in("  .txt .md .rst .html .cff ", extension) &&
          (stem.starts_with("readme") || stem.starts_with("checksum") || stem.ends_with("sums") ||
           is_in(" license licence copying notice citation changelog manifest md5 md5sum sha256 "
                 "sha256sum ",
                 stem)));
}

/// What a file is, if taking it for text would be a silent misreading. Otherwise empty.
std::string_view foreign_kind(const InputOptions& options, std::string_view head) {
  if (head.starts_with("PK\x03\x04")) return "a zip archive; unpack it";
  if (head.size() > 262 && head[256] == '\0' && head.substr(257, 5) == "ustar")
    return "a tar archive; unpack it";
  if (head.starts_with(std::string_view("ARROW1\0\0", 8)))
    return "an Arrow file; save it as Parquet";
  size_t wide_characters = 0;
  for (size_t i = 0; i + 1 < head.size(); i += 2)
    wide_characters += (head[i] == '\0') != (head[i + 1] == '\0');
  const bool nul_separates = options.separator.find('\0') != std::string::npos;
  if (nul_separates || head.size() < 8 || wide_characters * 5 <= head.size() * 2) return "";
  return head[0] == '\0' ? "UTF-16 without a byte order mark; pass --encoding utf-16be"
                         : "UTF-16 without a byte order mark; pass --encoding utf-16le";
}

/// Whether JSON starts with an array, or with an object that is spread over lines.
bool is_no_jsonl(std::string_view head, bool is_named_json) {
  head = trim(head);
  if (head.starts_with('[')) return is_named_json || opens_object(head.substr(1));
  const size_t line_end = std::min(head.find('\n'), head.size());
  const std::string_view line = trim(head.substr(0, line_end));
  // A broken first record of JSONL may end like that too, but another record follows it.
  return opens_object(head) && trim(head.substr(line_end)).starts_with('"') &&
         (line == "{" || (is_named_json && line.ends_with(',')));
}

}  // namespace

void assign_roles(const InputOptions& options, std::span<Input> inputs) {
  if (options.format == InputFormat::kText || options.unit != DocumentUnit::kLine ||
      std::all_of(inputs.begin(), inputs.end(),
                  [](const Input& input) { return is_companion(input.path); }))
    return;
  const bool has_records = options.format != InputFormat::kAuto || options.needs_records ||
                           std::any_of(inputs.begin(), inputs.end(), [&](const Input& input) {
                             const InputFormat format = format_by_name(options, input.path);
                             return format != InputFormat::kAuto && format != InputFormat::kText &&
                                    !is_companion(input.path) &&
                                    !input.path.ends_with(".errors.jsonl") &&
                                    !input.path.ends_with(".manifest.json");
                           });
  for (Input& input : inputs) {
    if (input.in_folder && !options.include.empty()) continue;
    const bool companion = is_companion(input.path);
    if (has_records && input.in_folder && companion) {
      input.role = Input::Role::kIgnored;
    } else if (has_records || companion) {
      input.role = Input::Role::kSuspect;
    }
  }
}

std::optional<std::string> find_compressed(const std::string& path) {
  for (const auto& [extension, magic] : kCompressed) {
    if (std::string named = path + std::string(extension); status_of(named)) return named;
  }
  return std::nullopt;
}

bool is_named_compressed(const Input& input) {
  return std::any_of(std::begin(kCompressed), std::end(kCompressed), [&](const auto& kind) {
    return ascii_lower(input.path).ends_with(kind.first);
  });
}

void check_not_stub(const Input& input, std::string_view head) {
  constexpr size_t kShorterThanAny = 9;
  if (!input.status.is_regular || input.status.size > kShorterThanAny || is_compressed(head))
    return;
  for (const auto& [extension, magic] : kCompressed) {
    if (ascii_lower(input.path).ends_with(extension) &&
        (magic.starts_with(head) || head.starts_with(magic))) {
      throw Error(
          "{}: the compressed data is cut short at byte {}; copy or download the file again",
          input.path, head.size());
    }
  }
}

InputFormat detect_format(const InputOptions& options, const Input& input, std::string_view head) {
  if (options.format != InputFormat::kAuto) return options.format;
  if (head.starts_with("version https://git-lfs") &&
      format_by_name(options, input.path) > InputFormat::kText)
    throw Error("{}: this is a Git LFS pointer, not the data; run: git lfs pull", input.name());
  if (head.starts_with(kParquetStart)) return InputFormat::kParquet;
  if (head.starts_with(utf8::kByteOrderMark)) head.remove_prefix(utf8::kByteOrderMark.size());
  const InputFormat named = format_by_name(options, input.path);
  if (named == InputFormat::kParquet && !opens_object(head)) return named;
  if (const std::string_view kind = foreign_kind(options, head); !kind.empty()) {
    throw Error("{}: this seems to be {}, or take it as it is with --input-format text",
                input.name(), kind);
  }
  if (named != InputFormat::kText || options.needs_records) {
    if (is_no_jsonl(head, named == InputFormat::kJson)) return InputFormat::kJson;
    if (named == InputFormat::kJsonl || named == InputFormat::kJson || opens_object(head))
      return InputFormat::kJsonl;
    if (named == InputFormat::kCsv || named == InputFormat::kTsv) return named;
  }
  if (options.needs_records) return InputFormat::kJsonl;
  if (options.delimiter || options.header_line || !options.has_quotes) return InputFormat::kCsv;
  if (options.keys != InputOptions().keys && !trim(head).empty()) {
    throw Error(
        "{}: --key is for records, and this seems to be plain text; settle it with --input-format",
        input.name());
  }
  return InputFormat::kText;
}

}  // namespace tokmill
