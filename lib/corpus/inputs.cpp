#include "lib/corpus/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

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

std::string extension_of(const std::string& path) {
  fs::path name = ascii_lower(fs::path(path).filename().native());
  for (const char* compressed : {".zst", ".zstd", ".gz", ".xz", ".bz2"}) {
    if (name.extension() == compressed) name = name.stem();
  }
  return name.extension();
}

bool opens_object(std::string_view text) {
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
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

void check_unchanged(const Input& input) {
  if (!input.status.is_regular) return;
  const FileStatus now = examine(input.path);
  if (now.size != input.status.size || now.modified_ns != input.status.modified_ns ||
      !now.same_file(input.status)) {
    throw Error("{}: the file changed while it was read; run again once it is complete",
                input.path);
  }
}

InputFormat detect_format(const InputOptions& options, const Input& input, std::string_view head) {
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    throw Error("{}: the file is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8", input.name());
  }
  if (options.format != InputFormat::kAuto) return options.format;
  const std::string extension = extension_of(input.path);
  if (extension == ".jsonl" || extension == ".ndjson") return InputFormat::kJsonl;
  if (extension == ".txt" || extension == ".text" || extension == ".md") return InputFormat::kText;
  if (head.starts_with(utf8::kByteOrderMark)) head.remove_prefix(utf8::kByteOrderMark.size());
  const bool is_array = extension == ".json" && trim(head).starts_with('[');
  if (extension == ".csv" || extension == ".tsv" || extension == ".parquet" || is_array) {
    throw Error(
        "{}: {} is not supported; convert it to JSONL, or pass --input-format text to take it as "
        "it is",
        input.name(), is_array ? "a JSON array" : extension.substr(1));
  }
  const bool is_json =
      extension == ".json" || (options.unit == DocumentUnit::kLine && opens_object(trim(head)));
  return is_json ? InputFormat::kJsonl : InputFormat::kText;
}

}  // namespace tokmill
