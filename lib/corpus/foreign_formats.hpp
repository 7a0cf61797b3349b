#pragma once

#include <string>
#include <string_view>

#include "lib/corpus/options.hpp"

namespace tokmill {

/// Whether there are control characters that text does not have.
bool has_controls(const InputOptions& options, std::string_view bytes);
/// Whether they are about as frequent as in compressed or random data, or more so.
bool has_many_controls(const InputOptions& options, std::string_view bytes);

/// If the bytes were cut from more, they may end within a character.
bool has_invalid_utf8(std::string_view bytes, bool is_cut);

/// What a file is and what to do with it, if it is of a well-known binary format that tokmill does
/// not read. Otherwise empty. `head` is its start after decompression, in its own encoding, and
/// `name` is in lower case, without the extensions of that compression. `how_to_choose` is from
/// advise_choosing().
std::string describe_foreign_format(const InputOptions& options, const std::string& name,
                                    std::string_view head, std::string_view how_to_choose);

}  // namespace tokmill
