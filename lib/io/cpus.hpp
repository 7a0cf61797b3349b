#pragma once

namespace tokmill {

/// How many threads can run at once, given this process's affinity and its cgroup's quota.
unsigned usable_cpus();

}  // namespace tokmill
