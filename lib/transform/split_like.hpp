#pragma once

#include "lib/transform/split.hpp"

namespace tokmill {

/// The rule by which the other side of a parallel corpus was divided. `other` is that dataset, the
/// output of its split, or one of its parts. Any `shares` and `seed` must agree with that split, or
/// take its place if none is found.
SplitRule find_rule_like(const std::string& other, std::vector<SplitShare> shares,
                         std::optional<uint64_t> seed);

}  // namespace tokmill
