#pragma once

#include <optional>

#include "lib/corpus/inputs.hpp"

/// Where a machine can start reading in the middle of an input.
namespace tokmill {

/// A place for Input::begin at or after `from`, which is not 0, or else the file's size. Nothing if
/// the input can only be read from its start.
std::optional<uint64_t> find_entrance(const InputOptions& options, const Input& input,
                                      uint64_t from);

/// How many lines or rows come before Input::begin.
uint64_t count_lines_before(const InputOptions& options, const Input& input, InputFormat format);

}  // namespace tokmill
