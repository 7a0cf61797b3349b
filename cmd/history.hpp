#pragma once

#include <string>
#include <vector>

#include "formats/dataset/manifest.hpp"

/// What a manifest tells of how its dataset came to be, in words.
namespace tokmill::cmd {

/// "12 documents removed, with 3,400 tokens", from a step that has removed some.
std::string describe_removed(const Json& step);

/// A line for each reason for which `encode` has left documents out, from a manifest's counts.
std::vector<std::string> describe_left_out(const Json& counts);

/// A line for each source of a step of `mix`.
std::vector<std::string> describe_shares(const Json& step);

/// Lines for all steps.
std::vector<std::string> describe_history(const Manifest& manifest);

}  // namespace tokmill::cmd
