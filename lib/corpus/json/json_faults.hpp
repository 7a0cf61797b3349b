#pragma once

#include <string>
#include <vector>

#include "lib/corpus/json/json_scanner.hpp"

/// What is wrong with a JSON record, in the same words whichever parser has found it. A value's
/// type is given as the first byte of its spelling.
namespace tokmill::json_faults {

/// A message shows no more of a record's keys, and needs one more to tell that there are others.
constexpr size_t kMostKeysShown = 12;

using Keys = std::vector<std::string>;

/// Such as "a list".
std::string_view describe_type(char type);
std::string describe_keys(const Keys& keys);
std::string syntax(JsonScan::Status status, std::string_view json);
std::string no_object(char type);
std::string missing_key(std::string_view key, const Keys& keys);
std::string no_text(std::string_view key, char type, const Keys& keys);
std::string no_text_in_list(std::string_view key, char type);
std::string lone_surrogate(std::string_view escape);

}  // namespace tokmill::json_faults
