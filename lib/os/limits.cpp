#include "lib/os/limits.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"

namespace tokmill {
namespace {

/// The CPUs' worth of time that one cgroup may use, under either version of the interface.
double quota_of(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

/// The bytes that one cgroup may use before it is slowed or killed.
double memory_of(const std::string& folder) {
  double least = HUGE_VAL;
  for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
    double bytes = 0;
    if (std::ifstream(folder + name) >> bytes) least = std::min(least, bytes);
  }
  return least;
}

/// The tightest limit of one kind, among this process's cgroups and their ancestors.
double cgroup_limit(const std::string& root, const std::string& controller,
                    double (*limit_of)(const std::string&)) {
  double limit = HUGE_VAL;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const size_t path_at = line.find(":/");
    const bool unified = line.starts_with("0::");
    if (path_at == std::string::npos || (!unified && line.find(controller) > path_at)) continue;
    const std::string top = root + "/sys/fs/cgroup" + (unified ? "" : '/' + controller);
    for (std::string path = line.substr(path_at + 1);; path.erase(path.rfind('/'))) {
      limit = std::min(limit, limit_of(top + path));
      if (path.empty()) break;
    }
  }
  return limit;
}

/// Not every cluster confines a task to the CPUs that it has asked for.
double slurm_cpus() {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
    const unsigned cpus = parse_integer<unsigned>(environment(name)).value_or(0);
    if (cpus > 0) return cpus;
  }
  return HUGE_VAL;
}

/// Two threads take up to 256 MiB, and each further one 8. A fourth of the limit is left for large
/// records, and for pages that are being written.
double threads_within(double bytes) {
  constexpr double kMebibyte = 1 << 20;
  const double spare = 0.75 * bytes / kMebibyte - 256;
  return std::max(2.0, 2 + std::floor(spare / 8));
}

}  // namespace

unsigned default_threads() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return threads_for(known ? unsigned(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency(),
                     "");
}

unsigned threads_for(unsigned cpus, const std::string& root) {
  const double quota = std::ceil(cgroup_limit(root, "cpu", quota_of));
  const double by_memory = threads_within(cgroup_limit(root, "memory", memory_of));
  return unsigned(std::max(1.0, std::min({double(cpus), quota, slurm_cpus(), by_memory})));
}

uint64_t most_open_files() {
  rlimit files{};
  return getrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : UINT64_MAX;
}

void allow_more_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

unsigned threads_within_limits() {
  // A thread reserves far more than it uses: an arena of malloc's, its caches, and a stack as
  // large as `ulimit -s` says.
  rlimit stack{};
  const bool has_stack_limit =
      getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY;
  const rlim_t per_thread = (rlim_t{120} << 20) + (has_stack_limit ? stack.rlim_cur : 0);
  constexpr rlim_t kShared = rlim_t{256} << 20;
  rlim_t threads = UINT_MAX;
  for (const auto kind : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(kind, &limit) != 0) continue;
    const rlim_t spare = limit.rlim_cur - std::min(limit.rlim_cur, kShared);
    threads = std::min(threads, std::max<rlim_t>(1, spare / per_thread));
  }
  return unsigned(threads);
}

uint64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

}  // namespace tokmill
