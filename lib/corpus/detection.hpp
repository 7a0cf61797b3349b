#pragma once

#include <span>
#include <string_view>

#include "lib/corpus/inputs.hpp"

/// What an input is, by its name and its first bytes.
namespace tokmill {

/// Marks the files that seem to be about a corpus, such as its README, and not part of it.
void assign_roles(const InputOptions& options, std::span<Input> inputs);

bool is_named_compressed(const Input& input);

/// Throws an Error for a compressed file that ends within its magic bytes, as a failed download
/// does.
void check_not_stub(const Input& input, std::string_view head);

/// Settles kAuto by the name's extension, then by the first bytes after any decompression.
InputFormat detect_format(const InputOptions& options, const Input& input, std::string_view head);

}  // namespace tokmill
