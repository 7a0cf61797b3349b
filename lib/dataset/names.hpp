#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/dataset/manifest.hpp"

/// The names that a dataset's files have: a prefix, and one of a few suffixes.
namespace tokmill {

/// Of one of the files that a flat format is cut into: _000000.bin and so on.
std::string numbered_suffix(uint64_t number, DatasetFormat format);
bool is_numbered_suffix(std::string_view suffix);

/// Whether a manifest that tokmill wrote could list it.
bool is_output_suffix(std::string_view suffix);

/// Whether a file that is named like a numbered file or a layer of the prefix is a dataset in its
/// own right.
bool is_neighbour(const std::string& prefix, std::string_view suffix);

/// Whether the file starts as an index does. Other programs use the name .idx too.
bool is_index(const std::string& path);

/// The prefixes whose manifests could list this file.
std::vector<std::string> possible_owners(const std::string& path);

/// Files with such suffixes that lie at a prefix, though its manifest does not list them.
struct UnlistedFiles {
  std::vector<std::string> layers;
  std::vector<std::string> numbered;
  /// Those that may well be another program's: PREFIX.bin, PREFIX.npy, and a layer's files
  /// without its index.
  std::vector<std::string> doubtful;
  /// Numbered ones with an index or a manifest of their own, which are datasets beside this one.
  std::vector<std::string> neighbours;
  /// Those in a folder at the prefix that are named as a foreign format's.
  std::vector<std::string> in_folder;
  /// Those there that only have the extension of a format which is read by a glob.
  std::vector<std::string> alike_in_folder;
};

/// Gives their suffixes, in byte order. A number such as a date, which no count from 0 leads up to,
/// is passed over.
UnlistedFiles find_unlisted(const std::string& prefix, const Manifest& manifest);

/// For a message: the first of these files, and how many others there are.
std::string describe_files(const std::string& prefix, const std::vector<std::string>& suffixes);

}  // namespace tokmill
