#include "lib/corpus/inputs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/companions.hpp"
#include "lib/corpus/remote_inputs.hpp"
#include "lib/io/remote/read_ahead.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

FileStatus examine(const std::string& path) {
  const auto status = status_of(path);
  if (status) return *status;
  const int cause = errno;
  refuse_mangled_url(path);
  if (const std::string_view scheme = scheme_of(path); !scheme.empty())
    throw Error("{}:// cannot be read; there are hf://, s3://, https:// and http://", scheme);
  errno = cause;
  throw_errno(path, "open");
}

std::optional<Input> find_on_disk(const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  return status ? std::optional(Input{path, *status}) : std::nullopt;
}

struct FolderEntry {
  fs::path name;
  FileStatus status;

  /// Entries in this order give all paths in byte order.
  std::string key() const { return name.native() + (status.is_folder ? "/" : ""); }
};

/// The folders and the included files in a folder, without hidden ones.
std::vector<FolderEntry> list_folder(const InputOptions& options, const fs::path& folder,
                                     const fs::path& relative) {
  std::map<std::string, FolderEntry> sorted;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    const bool included = is_included(options, relative / name);
    if (name.native().starts_with('.') || (!included && !status_of(entry->path()))) continue;
    const FolderEntry found{name, examine(entry->path())};
    if (included || found.status.is_folder) sorted.emplace(found.key(), found);
  }
  if (error) throw Error("{}: cannot list the folder: {}", folder.native(), error.message());
  std::vector<FolderEntry> entries;
  entries.reserve(sorted.size());
  for (auto& [key, entry] : sorted) entries.push_back(std::move(entry));
  return entries;
}

/// A pipe in a folder may never be written to. As it is not opened, it counts as an empty file, and
/// the job can still be resumed, divided and found up to date.
Input special_file(const fs::path& path, const FileStatus& status) {
  Input input{path, {.is_regular = true, .device = status.device, .inode = status.inode}, true};
  input.ignore(kNoRegularFile);
  return input;
}

/// `ancestors` are the folders above, to which a link must not lead back.
void walk(const InputOptions& options, const fs::path& folder, const fs::path& relative,
          std::vector<FileStatus>& ancestors, std::vector<Input>& out) {
  const size_t first = out.size();
  for (const FolderEntry& entry : list_folder(options, folder, relative)) {
    const auto is_this = [&](const FileStatus& above) { return above.same_file(entry.status); };
    if (entry.status.is_regular) {
      out.push_back({folder / entry.name, entry.status, true});
    } else if (!entry.status.is_folder) {
      out.push_back(special_file(folder / entry.name, entry.status));
    } else if (std::none_of(ancestors.begin(), ancestors.end(), is_this)) {
      ancestors.push_back(entry.status);
      walk(options, folder / entry.name, relative / entry.name, ancestors, out);
      ancestors.pop_back();
    }
  }
  settle_saved_dataset(options, folder, find_on_disk, out, first);
}

/// Returns whether the folder has any file.
bool add_folder(const InputOptions& options, const Input& folder, std::vector<Input>& out) {
  const auto first = ptrdiff_t(out.size());
  std::vector<FileStatus> ancestors{folder.status};
  walk(options, folder.path, {}, ancestors, out);
  const auto is_special = [](const Input& input) { return input.doubt == kNoRegularFile; };
  return !std::all_of(out.begin() + first, out.end(), is_special);
}

[[noreturn]] void refuse_empty_folder(const InputOptions& options, const std::string& path) {
  throw Error("{}: the folder holds no file{}", path,
              options.include.empty() ? "" : " that --include matches");
}

void add_path(const InputOptions& options, const std::string& path, std::vector<Input>& out) {
  const Input named{path, path == "-" ? FileStatus{} : examine(path)};
  if (!named.status.is_folder) return out.push_back(named);
  if (!add_folder(options, named, out)) refuse_empty_folder(options, path);
}

Input find_remote_list(const std::string& url, Remotes& remotes) {
  const std::vector<Remotes::Match> matches = remotes.expand({&url, 1})[0];
  if (matches.size() != 1 || !matches[0].folder.empty())
    throw Error("{}: the list must be one file", without_secrets(url));
  return remote_input(matches[0].files[0]);
}

/// The paths and URLs, with the globs among the first expanded.
std::vector<std::string> list_names(const InputOptions& options, Remotes& remotes) {
  std::vector<std::string> names;
  for (const std::string& pattern : options.paths)
    std::ranges::copy(is_url(pattern) ? std::vector{pattern} : expand_glob(pattern),
                      std::back_inserter(names));
  const std::string& list = options.files_from;
  if (list.empty()) return names;
  const Input file = is_url(list) ? find_remote_list(list, remotes) : Input{list};
  for_each_line(view(file.read_all()), [&](std::string_view line, size_t number) {
    if (number == 1) line = utf8::without_mark(line);
    if (!line.empty()) names.emplace_back(line);
  });
  if (names.empty()) throw Error("{}: the list names no file", file.path);
  return names;
}

void check_field_options(const InputOptions& options) {
  const FieldOptions& fields = options.fields;
  if (fields.separator && fields.joined.empty()) throw UsageError("--separator needs --join");
  if (options.has_chosen_key && !fields.joined.empty())
    throw UsageError("choose one of --key and --join");
  fields.names();
}

}  // namespace

SharedSource Input::open() const {
  if (open_planned) return open_planned();
  return remote != nullptr ? remote_source(remote) : file_source(File(path));
}

Buffer<char> Input::read_all() const {
  return remote != nullptr ? Buffer<char>(remote->read_all()) : read_file(path);
}

bool Input::can_seek() const {
  return status.is_regular && (remote == nullptr || remote->facts().has_ranges);
}

std::string Input::version() const {
  if (!status.is_regular) return "";
  if (remote != nullptr) return remote->facts().version;
  return content_hash.empty() ? std::to_string(status.modified_ns) : content_hash;
}

std::vector<Input> list_inputs(const InputOptions& options, const RunOptions& run) {
  check_field_options(options);
  Remotes remotes(run, options.commits);
  const std::vector<std::string> names = list_names(options, remotes);
  std::vector<std::string> urls;
  std::ranges::copy_if(names, std::back_inserter(urls), is_url);
  const std::vector<std::vector<Remotes::Match>> found = remotes.expand(urls);
  auto next_found = found.begin();
  std::vector<Input> inputs;
  for (const std::string& name : names) {
    if (!is_url(name)) {
      add_path(options, name, inputs);
      continue;
    }
    for (const Remotes::Match& match : *next_found) {
      if (!add_remote_inputs(options, match, inputs)) refuse_empty_folder(options, match.folder);
    }
    ++next_found;
  }
  if (inputs.empty())
    throw UsageError("no input; name a file, a folder, or - for the standard input");
  assign_roles(options, inputs);
  return inputs;
}

/// A glob without a slash is for the file's name, and one with a slash for its path in the folder.
bool is_included(const InputOptions& options, const std::string& relative) {
  const std::string name = relative.substr(relative.rfind('/') + 1);
  return options.include.empty() ||
         std::any_of(options.include.begin(), options.include.end(), [&](const std::string& glob) {
           const bool by_path = glob.find('/') != std::string::npos;
           return fnmatch(glob.c_str(), (by_path ? relative : name).c_str(), 0) == 0;
         });
}

std::string_view advise_choosing(const Input& input) {
  if (!input.in_found_archive) return "choose the files with --include";
  return "name the archives and not their folder, as in FOLDER/*.tar, and choose among their files "
         "with --include";
}

bool are_all_files(std::span<const Input> inputs) {
  return std::all_of(inputs.begin(), inputs.end(),
                     [](auto& input) { return input.status.is_regular; });
}

bool have_versions(std::span<const Input> inputs) {
  return std::ranges::none_of(inputs, [](const Input& input) { return input.version().empty(); });
}

void check_unchanged(const Input& input) {
  if (input.remote != nullptr) return;  // Each request has checked.
  if (!input.status.is_regular || input.role == Input::Role::kIgnored) return;
  const FileStatus now = examine(input.path);
  if (now.size != input.status.size || now.modified_ns != input.status.modified_ns) {
    throw Error("{}: the file changed while it was read; run again once it is complete",
                input.path);
  }
}

}  // namespace tokmill
