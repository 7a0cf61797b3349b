#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/dataset/manifest.hpp"
#include "lib/corpus/inputs.hpp"
#include "lib/io/publisher.hpp"

/// Checks on a job's output names, which are a prefix and some suffixes.
namespace tokmill {

/// Throws a UsageError if `prefix` names a folder, and so no start of a file's name.
void check_prefix(const std::string& prefix);

/// Nothing if there is none, or if it cannot be read.
std::optional<Manifest> earlier_manifest(const std::string& prefix);

/// Of every file that a dataset at this prefix may have, or has by its manifest.
std::vector<std::string> dataset_suffixes(const std::string& prefix);

/// Has the dataset that lies at the publisher's prefix removed on publishing, whatever its format.
void retire_dataset(Publisher& publisher);

/// Leaves out of the inputs what this prefix has put in a folder of them, and refuses to write over
/// any other input. Temporaries are always its own, and finished files if it `has_run`.
void keep_outputs_apart(const std::string& prefix, std::span<const std::string> suffixes,
                        bool has_run, std::vector<Input>& inputs);

/// Removes the temporaries of a run that was killed, unless another run is at work there.
void remove_leftovers(FileSystem& file_system, const std::string& prefix,
                      std::span<const std::string> suffixes);

}  // namespace tokmill
