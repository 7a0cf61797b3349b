#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "lib/corpus/json/json_faults.hpp"

/// Looking into JSON that scan_json_value() has found valid. Values stay as they are spelt.
namespace tokmill {

/// The last member of that name, if `parent` is an object. A key with dots reaches inside objects,
/// unless a member has that very name.
std::optional<std::string_view> find_member(std::string_view parent, std::string_view key);

/// As many names of an object as a message shows.
json_faults::Keys first_names(std::string_view object);

/// Decodes a string, quotes and all, in place. A lone surrogate becomes U+FFFD, and `surrogate` is
/// set to its escape if it is empty.
std::string_view decode_in_place(std::span<char> string, std::string& surrogate);

/// The same, with the text either in the spelling itself or in `room`.
std::string_view decode_string(std::string_view spelling, Buffer<char>& room,
                               std::string& surrogate);

/// Appends a value as strict JSON on one line. NaN and the infinities become null.
void append_strict_json(std::string& out, std::string_view value);

}  // namespace tokmill
