#include "lib/corpus/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/detection.hpp"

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
  assign_roles(options, inputs);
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

}  // namespace tokmill
