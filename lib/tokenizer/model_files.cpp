#include "lib/tokenizer/model_files.hpp"

#include <filesystem>

#include "formats/base/strings.hpp"
#include "formats/tokenizer/readers.hpp"
#include "lib/io/file_cache.hpp"
#include "lib/os/mapping.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

bool is_file_name(const fs::path& name) {
  constexpr std::string_view kExtensions[] = {".json", ".model", ".tiktoken", ".txt",
                                              ".bpe",  ".spm",   ".gguf"};
  return std::count(kExtensions, std::end(kExtensions), ascii_lower(name.extension().native())) > 0;
}

}  // namespace

ModelFiles::ModelFiles(const std::string& name, RunOptions run)
    : run_(std::move(run)), given_(name), name_(name) {
  if (const auto status = status_of(name)) {
    name_ = absolute_path(name);
    folder_ = status->is_folder ? name : fs::path(name).parent_path().native();
    if (status->is_folder) return;
    named_file_ = name;
    paths_.push_back(name);
    paths_by_name_[""] = name;
    return;
  }
  if (is_file_name(name) || !HubModel::is_name(name)) throw_errno(name, "open the tokenizer");
  hub_.emplace(name, run_);
}

HubModel::Lookup ModelFiles::look_up(std::string_view file) {
  const std::string place = name_ + " is no local file, and as a model on the hub";
  HubModel::Lookup found =
      hub_ ? with_place(place, [&] { return hub_->find(file); }) : look_in_folder(file);
  if (found.path) paths_.push_back(*found.path);
  if (found.path) paths_by_name_[std::string(file)] = *found.path;
  return found;
}

HubModel::Lookup ModelFiles::consult(std::string_view file) {
  HubModel::Lookup found = look_up(file);
  consulted_.push_back({std::string(file), found.path.has_value()});
  return found;
}

const std::string& ModelFiles::name_at(const std::string& path) const {
  const auto found =
      std::ranges::find_if(paths_by_name_, [&](const auto& entry) { return entry.second == path; });
  assert(found != paths_by_name_.end());
  return found->first;
}

Buffer<char> ModelFiles::read(const std::string& path) {
  Buffer<char> bytes = read_file(path);
  consulted_.push_back({name_at(path), true, hash_in_parallel(view(bytes), run_.threads)});
  return bytes;
}

std::optional<ModelFiles::Consulted> ModelFiles::peek(const std::string& name) {
  const HubModel::Lookup found = name.empty() ? HubModel::Lookup{named_file_} : look_up(name);
  if (!found.unknown_since.empty()) return std::nullopt;
  if (!found.path) return Consulted{name};
  const std::optional<FileStatus> status = status_of(*found.path);
  if (!status || !status->is_regular || status->size > kLargestFile) return std::nullopt;
  const Mapping file{File(*found.path)};
  return Consulted{name, true, hash_in_parallel(file.bytes(), run_.threads)};
}

HubModel::Lookup ModelFiles::look_in_folder(std::string_view file) const {
  const std::string path = fs::path(folder_) / file;
  if (status_of(path)) return {path};
  // Taking it for absent would give the ids of another file, or of no config.
  std::error_code ignored;
  if (fs::is_symlink(path, ignored)) {
    throw Error(
        "{} is a link to a file that is missing; copy a model out of the hub's cache with cp -L",
        path);
  }
  return {};
}

std::optional<std::string> ModelFiles::find(std::string_view file) {
  HubModel::Lookup found = consult(file);
  if (found.unknown_since.empty()) return std::move(found.path);
  throw Error("{} is no local file, and as a model on the hub: {} is not in the cache, and {}",
              name_, file, found.unknown_since);
}

std::optional<std::string> ModelFiles::find_if_known(std::string_view file) {
  const HubModel::Lookup found = consult(file);
  if (!found.unknown_since.empty() && std::count(unread_.begin(), unread_.end(), file) == 0) {
    unread_.emplace_back(file);
    unread_since_ = found.unknown_since;
  }
  return found.path;
}

Json ModelFiles::read_config(std::string_view file) {
  const std::optional<std::string> path = find_if_known(file);
  if (!path) return {};
  const Buffer<char> text = read(*path);
  return with_place(*path, [&] {
    refuse_foreign_tokenizer(view(text));
    return Json(Json::parse(view(text)).object());
  });
}

transformers::Configs ModelFiles::read_configs() {
  transformers::Configs configs{given_.substr(0, given_.find('@')),
                                read_config("tokenizer_config.json"), read_config("config.json")};
  if (!configs.tokenizer.contains("added_tokens_decoder")) {
    configs.special_tokens_map = read_config("special_tokens_map.json");
    configs.added_tokens = read_config("added_tokens.json");
  }
  return configs;
}

std::string ModelFiles::describe_unread() const {
  if (unread_.empty()) return "";
  return fmt::format("the cache does not say whether it has {}, and {}", join(unread_, ", "),
                     unread_since_);
}

std::optional<std::string> ModelFiles::find_by_ending(std::string_view ending) const {
  if (hub_) return std::nullopt;
  for (const std::string& name : suffixes_at(folder_ + '/')) {
    if (name.ends_with(ending)) return name;
  }
  return std::nullopt;
}

}  // namespace tokmill
