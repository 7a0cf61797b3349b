#include "lib/corpus/companions.hpp"

#include <filesystem>
#include <map>

#include "formats/base/strings.hpp"
#include "lib/corpus/detection.hpp"

namespace tokmill {
namespace {

/// Null unless it is a small file of JSON: others use these names too.
Json read_saved_notes(const std::filesystem::path& path, const FindFile& find) {
  const std::optional<Input> file = find(path);
  if (!file || !file->status.is_regular || file->status.size > kLargestSavedNotes) return {};
  const Buffer<char> text = file->read_all();
  if (!describes_saved_dataset(path, view(text))) return {};
  return with_place(path.native(), [&] { return Json::parse(view(text)); });
}

/// The files that the state lists, in its order, and then the others, which are left out.
std::vector<Input> order_as_saved(const InputOptions& options, const std::filesystem::path& folder,
                                  const Json& state, const FindFile& find,
                                  std::span<const Input> found) {
  std::map<std::string, Input> others;
  for (const Input& input : found) others.emplace(input.path, input);
  std::vector<Input> ordered;
  for (const std::string& file : list_saved_files(state)) {
    const std::string path = folder / file;
    if (const auto listed = others.extract(path)) {
      ordered.push_back(listed.mapped());
    } else if (!find(path)) {
      throw Error("{}", describe_missing_file(path));
    }
  }
  for (auto& [path, input] : others) {
    if (is_saved_notes(path)) continue;
    if (must_be_listed(options, path)) input.ignore(kNotListed);
    ordered.push_back(input);
  }
  return ordered;
}

}  // namespace

bool is_companion(const std::string& path) {
  const std::filesystem::path name = ascii_lower(std::filesystem::path(path).filename().native());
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
         (extension == ".arrow" && stem.starts_with("cache-")) ||
         (is_in("  .txt .md .rst .html .cff ", extension) &&
          (stem.starts_with("readme") || stem.starts_with("checksum") || stem.ends_with("sums") ||
           is_in(" license licence copying notice citation changelog manifest md5 md5sum sha256 "
                 "sha256sum ",
                 stem)));
}

bool means_all_files(const InputOptions& options) {
  return options.format == InputFormat::kText || options.unit != DocumentUnit::kLine;
}

bool asks_for_records(const InputOptions& options) {
  return options.format != InputFormat::kAuto || options.needs_records;
}

void assign_roles(const InputOptions& options, std::span<Input> inputs) {
  bool has_data = false;
  bool has_records = asks_for_records(options);
  bool has_archives = false;
  for (const Input& input : inputs) {
    if (input.role == Input::Role::kIgnored || is_companion(input.path)) continue;
    has_data = true;
    has_records |= is_named_records(options, input.path);
    has_archives |= is_named_archive(input.path);
  }
  if (!has_data || means_all_files(options)) return;
  for (Input& input : inputs) {
    const bool is_chosen = input.in_folder && !options.include.empty();
    if (is_chosen || input.role == Input::Role::kIgnored) continue;
    const bool companion = is_companion(input.path);
    if ((has_records || has_archives) && input.in_folder && companion) {
      input.ignore(kAboutTheData);
    } else if (has_records || companion) {
      input.role = Input::Role::kSuspect;
    }
  }
}

bool is_saved_notes(const std::string& path) {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  return name == "state.json" || name == "dataset_info.json" || name == "dataset_dict.json";
}

bool describes_saved_dataset(const std::string& path, std::string_view head) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return (name == "state.json" && head.find("\"_data_files\"") != head.npos) ||
         (name == "dataset_dict.json" && head.find("\"splits\"") != head.npos);
}

std::vector<std::string> list_saved_files(const Json& state) {
  const Json& indices = state["_indices_data_files"];
  if (indices.is_array() && !indices.array().empty())
    throw Error("the dataset picks its rows by indices; save it again after flatten_indices()");
  std::vector<std::string> names;
  for (const Json& file : state.at("_data_files").array())
    names.push_back(file.at("filename").string());
  return names;
}

std::vector<std::string> list_saved_splits(const Json& notes) {
  std::vector<std::string> names;
  for (const Json& split : notes.at("splits").array())
    names.push_back(split.is_string() ? split.string() : split.dump());
  return names;
}

bool must_be_listed(const InputOptions& options, const std::string& path) {
  return options.include.empty() || path.ends_with(".arrow");
}

std::string describe_missing_file(const std::string& path) {
  return fmt::format("it lists {}, which is missing; copy or download the dataset again",
                     spell_name(path));
}

std::string describe_missing_split(const std::string& state_path) {
  return fmt::format(
      "it lists a split, but {} is missing; copy or download the dataset again, or name the "
      "folders of the other splits",
      spell_name(state_path));
}

std::string describe_joined_splits(std::span<const std::string> splits, const std::string& folder) {
  return fmt::format(R"(the splits "{}" of {} are joined)", join(splits, R"(", ")"),
                     spell_name(folder));
}

void settle_saved_dataset(const InputOptions& options, const std::string& folder,
                          const FindFile& find, std::vector<Input>& inputs, size_t first) {
  const auto state_path = std::filesystem::path(folder) / "state.json";
  if (const Json state = read_saved_notes(state_path, find); state.contains("_data_files")) {
    const std::vector<Input> ordered = with_place(state_path.native(), [&] {
      return order_as_saved(options, folder, state, find, std::span(inputs).subspan(first));
    });
    inputs.resize(first);
    inputs.insert(inputs.end(), ordered.begin(), ordered.end());
    return;
  }
  const auto splits_path = std::filesystem::path(folder) / "dataset_dict.json";
  const Json notes = read_saved_notes(splits_path, find);
  if (!notes.contains("splits") || !notes["splits"].is_array()) return;
  const auto is_notes = [&](const Input& input) { return input.path == splits_path; };
  inputs.erase(std::remove_if(inputs.begin() + ptrdiff_t(first), inputs.end(), is_notes),
               inputs.end());
  const std::vector<std::string> splits = list_saved_splits(notes);
  for (const std::string& split : splits) {
    const std::string split_state = std::filesystem::path(folder) / split / "state.json";
    if (!find(split_state))
      throw Error("{}: {}", splits_path.native(), describe_missing_split(split_state));
  }
  if (splits.size() < 2 || first == inputs.size() || !options.include.empty()) return;
  const auto data = std::find_if(inputs.begin() + ptrdiff_t(first), inputs.end() - 1,
                                 [](const Input& input) { return input.path.ends_with(".arrow"); });
  data->doubt = describe_joined_splits(splits, folder) + "; for just one, name its folder";
}

}  // namespace tokmill
