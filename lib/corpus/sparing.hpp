#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/corpus/inputs.hpp"
#include "lib/io/publisher.hpp"

/// Keeps what a job reads apart from what it writes.
namespace tokmill {

/// Guards the inputs, which must outlive it, and the other files that a job reads, such as its
/// tokenizer. Paths that name no file are passed over.
Publisher::Guard sparing_also(std::span<const Input> inputs, const std::vector<std::string>& paths);

/// Leaves out of the inputs what this prefix has put in a folder of them. Temporaries are always
/// its own, and finished files if it `has_run`.
void leave_out_own_files(const std::string& prefix, std::span<const std::string> suffixes,
                         bool has_run, std::vector<Input>& inputs);

}  // namespace tokmill
