#include "lib/corpus/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

FileStatus examine(const std::string& path) {
  const auto status = status_of(path);
  if (!status) throw_errno(path, "open");
  return *status;
}

/// A glob without a slash is for the file's name, and one with a slash for its path in the folder.
bool is_included(const InputOptions& options, const fs::path& relative) {
  return options.include.empty() ||
         std::any_of(options.include.begin(), options.include.end(), [&](const std::string& glob) {
           const bool by_path = glob.find('/') != std::string::npos;
           return fnmatch(glob.c_str(), (by_path ? relative : relative.filename()).c_str(), 0) == 0;
         });
}

/// `ancestors` are the folders above, to which a link must not lead back.
void walk(const InputOptions& options, const fs::path& folder, const fs::path& relative,
          std::vector<FileStatus>& ancestors, std::vector<Input>& out) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    const bool included = is_included(options, relative / name);
    if (name.native().starts_with('.') || (!included && !status_of(entry->path()))) continue;
    const FileStatus status = examine(entry->path());
    if (status.is_regular && included) out.push_back({entry->path(), status, true});
    const auto is_this = [&](const FileStatus& above) { return above.same_file(status); };
    if (!status.is_folder || std::any_of(ancestors.begin(), ancestors.end(), is_this)) continue;
    ancestors.push_back(status);
    walk(options, entry->path(), relative / name, ancestors, out);
    ancestors.pop_back();
  }
  if (error) throw Error("{}: cannot list the folder: {}", folder.native(), error.message());
}

void add_path(const InputOptions& options, const std::string& path, std::vector<Input>& out) {
  const FileStatus status = path == "-" ? FileStatus{} : examine(path);
  if (!status.is_folder) return out.push_back({path, status});
  const auto first = ptrdiff_t(out.size());
  std::vector<FileStatus> ancestors{status};
  walk(options, path, {}, ancestors, out);
  if (out.begin() + first == out.end()) {
    throw Error("{}: the folder holds no file{}", path,
                options.include.empty() ? "" : " that --include matches");
  }
  std::sort(out.begin() + first, out.end(), [](auto& a, auto& b) { return a.path < b.path; });
}

/// The extension of a compressed file, with how such a file starts.
constexpr std::pair<std::string_view, std::string_view> kCompressed[] = {{".zst", "\x28\xB5\x2F"},
                                                                         {".zstd", "\x28\xB5\x2F"},
                                                                         {".gz", "\x1F"},
                                                                         {".xz",
                                                                          "\xFD"
                                                                          "7zXZ"},
                                                                         {".bz2", "BZh"}};

std::string extension_of(const std::string& path) {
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

/// What a file is, if taking it for text or JSONL would be a silent misreading. Otherwise empty.
std::string_view foreign_kind(const InputOptions& options, std::string_view extension,
                              std::string_view head, bool may_be_json) {
  if (extension == ".csv" || extension == ".tsv") return "CSV or TSV";
  if (extension == ".parquet" || head.starts_with("PAR1\x15")) return "Parquet";
  if (head.starts_with("PK\x03\x04")) return "a zip archive";
  if (head.size() > 262 && head[256] == '\0' && head.substr(257, 5) == "ustar")
    return "a tar archive";
  const std::string_view start = trim(head);
  if (may_be_json && start.starts_with('[') &&
      (extension == ".json" || opens_object(start.substr(1)))) {
    return "a JSON array";
  }
  const bool nul_separates = options.separator.find('\0') != std::string::npos;
  size_t wide_characters = 0;
  for (size_t i = 0; i + 1 < head.size(); i += 2)
    wide_characters += (head[i] == '\0') != (head[i + 1] == '\0');
  return !nul_separates && head.size() >= 8 && wide_characters * 5 > head.size() * 2 ? "UTF-16"
                                                                                     : "";
}

}  // namespace

std::vector<Input> list_inputs(const InputOptions& options) {
  std::vector<Input> inputs;
  for (const std::string& path : options.paths) add_path(options, path, inputs);
  if (!options.files_from.empty()) {
    for_each_line(view(read_file(options.files_from)), [&](std::string_view line, size_t number) {
      if (number == 1 && line.starts_with(utf8::kByteOrderMark)) line.remove_prefix(3);
      if (!line.empty()) add_path(options, std::string(line), inputs);
    });
    if (inputs.empty()) throw Error("{}: the list names no file", options.files_from);
  }
  if (inputs.empty())
    throw UsageError("no input; name a file, a folder, or - for the standard input");
  return inputs;
}

bool are_all_files(std::span<const Input> inputs) {
  return std::all_of(inputs.begin(), inputs.end(),
                     [](auto& input) { return input.status.is_regular; });
}

void check_unchanged(const Input& input) {
  if (!input.status.is_regular) return;
  const FileStatus now = examine(input.path);
  if (now.size != input.status.size || now.modified_ns != input.status.modified_ns ||
      !now.same_file(input.status)) {
    throw Error("{}: the file changed while it was read; run again once it is complete",
                input.path);
  }
}

void refuse_to_overwrite(std::span<const Input> inputs, const std::vector<std::string>& outputs) {
  for (const std::string& path : outputs) {
    const auto output = status_of(path);
    for (const Input& input : inputs) {
      if (!output || !output->same_file(input.status)) continue;
      throw UsageError("the output {} would overwrite the input {}; choose another name", path,
                       input.path);
    }
  }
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
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    throw Error("{}: the file is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8", input.name());
  }
  if (options.format != InputFormat::kAuto) return options.format;
  if (head.starts_with(utf8::kByteOrderMark)) head.remove_prefix(utf8::kByteOrderMark.size());
  std::string extension = extension_of(input.path);
  // Whoever says what a document is means a tree of files as text, package.json and all.
  if (options.unit != DocumentUnit::kLine &&
      (extension == ".json" || extension == ".csv" || extension == ".tsv"))
    extension = ".txt";
  const bool named_text = extension == ".txt" || extension == ".text" || extension == ".md";
  const bool named_json = extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
  const bool may_be_json = named_json || (!named_text && options.unit == DocumentUnit::kLine);
  if (const std::string_view kind = foreign_kind(options, extension, head, may_be_json);
      !kind.empty()) {
    throw Error(
        "{}: this seems to be {}, which is not supported; convert it to JSONL or plain UTF-8, "
        "or pass --input-format text to take it as it is",
        input.name(), kind);
  }
  if (named_json || (may_be_json && opens_object(head))) return InputFormat::kJsonl;
  if (options.keys != InputOptions().keys && !trim(head).empty()) {
    throw Error(
        "{}: --key is for JSONL, and this seems to be plain text; settle it with --input-format",
        input.name());
  }
  return InputFormat::kText;
}

}  // namespace tokmill
