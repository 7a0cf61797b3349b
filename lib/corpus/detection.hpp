#pragma once

#include <span>
#include <string_view>

#include "lib/corpus/inputs.hpp"

/// What an input is, by its name and its first bytes.
namespace tokmill {

/// How a Parquet file starts: its magic, and the first byte of a page's header.
constexpr std::string_view kParquetStart = "PAR1\x15";

/// Marks the files that seem to be about a corpus, such as its README, and not part of it.
void assign_roles(const InputOptions& options, std::span<Input> inputs);

/// The path with the extension of a compressed file, if there is such a file.
std::optional<std::string> find_compressed(const std::string& path);

bool is_named_compressed(const Input& input);

/// Throws an Error for a compressed file that ends within its magic bytes, as a failed download
/// does.
void check_not_stub(const Input& input, std::string_view head);

/// Settles kAuto by the name's extension, then by the first bytes after any decompression.
InputFormat detect_format(const InputOptions& options, const Input& input, std::string_view head);

}  // namespace tokmill
