#pragma once

#include <string>
#include <string_view>

#include "formats/dataset/index.hpp"

/// The files of the foreign formats lie in a folder at the prefix, so their suffixes start with /.
namespace tokmill {

/// Of the main one among the files that hold part `number` of `count`.
std::string part_suffix(DatasetFormat format, uint64_t number, uint64_t count);

/// Whether some foreign format has a file of that name.
bool is_foreign_suffix(std::string_view suffix);

}  // namespace tokmill
