#pragma once

#include "lib/corpus/sharding.hpp"

namespace tokmill {

/// This process's part, by the variables that its scheduler and its launcher have set. `count`,
/// unless 0, is the number of parts. Throws a UsageError if they leave any doubt.
Shard shard_from_environment(uint64_t count);

}  // namespace tokmill
