#include "lib/io/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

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

/// The tightest quota of this process's cgroups and their ancestors.
double cgroup_quota() {
  double quota = HUGE_VAL;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const size_t path_at = line.find(":/");
    const bool unified = line.starts_with("0::");
    if (path_at == std::string::npos || (!unified && line.find("cpu") > path_at)) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    for (std::string path = line.substr(path_at + 1);; path.erase(path.rfind('/'))) {
      quota = std::min(quota, quota_of(root + path));
      if (path.empty()) break;
    }
  }
  return quota;
}

}  // namespace

unsigned usable_cpus() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const double cpus = known ? unsigned(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency();
  return unsigned(std::max(1.0, std::min(cpus, std::ceil(cgroup_quota()))));
}

}  // namespace tokmill
