#pragma once

#include <cstdint>
#include <string>

/// What this process is allowed to use.
namespace tokmill {

/// One for each CPU that this process may run on, as far as its cgroup's limits on time and memory
/// and any task of Slurm's allow.
unsigned default_threads();
/// The same for so many CPUs, with /proc and /sys under `root`.
unsigned threads_for(unsigned cpus, const std::string& root);

/// How many threads fit within this process's limits on its address space, as `ulimit -v` sets
/// them.
unsigned threads_within_limits();

uint64_t most_open_files();
/// Raises that as far as this process may, for a job that holds thousands of datasets open.
void allow_more_open_files();

/// The size beyond which a write fails, or kills a process that does not ignore the signal.
uint64_t file_size_limit();

}  // namespace tokmill
