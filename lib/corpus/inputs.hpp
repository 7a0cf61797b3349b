#pragma once

#include <string>
#include <vector>

#include "lib/corpus/options.hpp"
#include "lib/io/file.hpp"

namespace tokmill {

struct Input {
  enum class Role {
    kData,
    kSuspect,  ///< If it is plain text, it may well be about the data.
    kIgnored,
  };

  std::string path;   ///< "-" for the standard input.
  FileStatus status;  ///< As it was when listed. Not regular for a pipe.
  bool in_folder = false;
  Role role = Role::kData;
  /// The part to read, of a file that can be entered anywhere. Records start at both.
  uint64_t begin = 0;
  std::optional<uint64_t> end;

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

}  // namespace tokmill
