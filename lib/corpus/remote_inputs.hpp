#pragma once

#include "lib/corpus/documents.hpp"
#include "lib/corpus/inputs.hpp"
#include "lib/io/remote/remotes.hpp"

namespace tokmill {

Input remote_input(std::shared_ptr<const RemoteFile> file);

/// Appends a file, or those of a folder that would be read on a disk. Returns whether there is any.
bool add_remote_inputs(const InputOptions& options, const Remotes::Match& match,
                       std::vector<Input>& out);

/// The commits on the hub that the inputs are of.
Commits commits_of(std::span<const Input> inputs);

/// A copy in which those that are remote are being fetched ahead, for a job that starts at that
/// point of that input. Empty if none is remote. The `inputs` must outlive it.
std::vector<Input> fetch_ahead(const InputOptions& options, std::span<const Input> inputs,
                               size_t first, ReadPoint start, unsigned threads);

}  // namespace tokmill
