#pragma once

#include <span>

#include "formats/base/json.hpp"
#include "lib/corpus/inputs.hpp"

namespace tokmill {

/// Sets the members of a manifest's options that say how the inputs were read.
void describe_reading(const InputOptions& options, std::span<const Input> inputs, Json& settings);

}  // namespace tokmill
