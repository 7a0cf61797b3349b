#pragma once

#include <span>

#include "formats/base/json.hpp"
#include "lib/corpus/inputs.hpp"

/// The files that come with a corpus, such as its README, and are not part of it.
namespace tokmill {

/// Why a file is left out.
constexpr std::string_view kAboutTheData =
    "left out, as it seems to be about the data; --include reads it";
constexpr std::string_view kNoRegularFile =
    "left out, as it is a pipe, socket or device; a pipe is read only if it is named itself";
constexpr std::string_view kNotListed =
    "left out, as the dataset's state.json does not list it; name it to read it";

/// Whether the name is that of a README, a licence, checksums or a cache.
bool is_companion(const std::string& path);

/// Whether the options say that every file is data.
bool means_all_files(const InputOptions& options);
/// Whether they say that the data is records, whatever the files are called.
bool asks_for_records(const InputOptions& options);

/// Marks the files that are left out, or that may not be data.
void assign_roles(const InputOptions& options, std::span<Input> inputs);

/// A larger file is none of the datasets library's notes.
constexpr uint64_t kLargestSavedNotes = uint64_t{16} << 20;

/// Whether the name is one that the datasets library gives to its notes.
bool is_saved_notes(const std::string& path);
/// Whether a file is one of those in which the datasets library notes what it has saved.
bool describes_saved_dataset(const std::string& path, std::string_view head);

/// The names in a state.json. Throws an Error if the dataset is not just their rows.
std::vector<std::string> list_saved_files(const Json& state);
/// The names in a dataset_dict.json.
std::vector<std::string> list_saved_splits(const Json& notes);
/// Whether a file in a saved dataset's folder is read only if its state.json lists it.
bool must_be_listed(const InputOptions& options, const std::string& path);

/// For messages about such notes.
std::string describe_missing_file(const std::string& path);
std::string describe_missing_split(const std::string& state_path);
std::string describe_joined_splits(std::span<const std::string> splits, const std::string& folder);

/// The file at a path, whether or not it is to be read.
using FindFile = std::function<std::optional<Input>(const std::string&)>;

/// If the datasets library saved the folder, makes its data of the files from `first` on, which
/// are all that were found in it.
void settle_saved_dataset(const InputOptions& options, const std::string& folder,
                          const FindFile& find, std::vector<Input>& inputs, size_t first);

}  // namespace tokmill
