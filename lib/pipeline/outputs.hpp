#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/corpus/inputs.hpp"
#include "lib/io/file_system.hpp"

/// Checks on a job's output names, which are a prefix and some suffixes.
namespace tokmill {

/// Throws a UsageError if `prefix` names a folder, and so no start of a file's name.
void check_prefix(const std::string& prefix);

/// Leaves out of the inputs what this prefix has put in a folder of them, and refuses to write over
/// any other input. Temporaries are always its own, and finished files if it `has_run`.
void keep_outputs_apart(const std::string& prefix, std::span<const std::string> suffixes,
                        bool has_run, std::vector<Input>& inputs);

/// Removes the temporaries of a run that was killed, unless another run is at work there.
void remove_leftovers(FileSystem& file_system, const std::string& prefix,
                      std::span<const std::string> suffixes);

}  // namespace tokmill
