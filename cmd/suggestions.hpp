#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tokmill::cmd {

/// " (did you mean X?)" for the name that `typed` is likeliest to be a slip for, or else nothing.
std::string suggest(std::string_view typed, std::span<const std::string> names);

}  // namespace tokmill::cmd
