#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/corpus/options.hpp"
#include "lib/io/file.hpp"

namespace tokmill {

struct Input {
  std::string path;   ///< "-" for the standard input.
  FileStatus status;  ///< As it was when listed. Not regular for a pipe.
  bool in_folder = false;

  std::string name() const { return path == "-" ? "<stdin>" : path; }
};

/// The files that the options name, in reading order. Throws an Error if one is missing, or if
/// there are none.
std::vector<Input> list_inputs(const InputOptions& options);

/// Whether none is a pipe, so that all have a size and can be read again.
bool are_all_files(std::span<const Input> inputs);

/// Throws an Error if a file is no longer what it was when listed.
void check_unchanged(const Input& input);

/// Throws a UsageError if one of the `outputs` is one of the inputs, under any name.
void refuse_to_overwrite(std::span<const Input> inputs, const std::vector<std::string>& outputs);

/// Throws an Error for a compressed file that ends within its magic bytes, as a failed download
/// does.
void check_not_stub(const Input& input, std::string_view head);

/// Settles kAuto by the name's extension, then by the first bytes after any decompression.
InputFormat detect_format(const InputOptions& options, const Input& input, std::string_view head);

}  // namespace tokmill
