#include "lib/os/limits.hpp"

#include <map>

#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;

namespace {

using Texts = std::map<std::string, std::string>;

/// On a machine of 128 CPUs.
unsigned threads_under(const Texts& files, const Texts& variables = {}) {
  unsetenv("SLURM_CPUS_PER_TASK");
  unsetenv("SLURM_CPUS_ON_NODE");
  const test::Folder root;
  for (const auto& [path, text] : files) {
    create_folder(std::filesystem::path(root / path).parent_path());
    root.write(path, text);
  }
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  const unsigned threads = threads_for(128, root / "");
  for (const auto& [name, value] : variables) unsetenv(name.c_str());
  return threads;
}

unsigned threads_in_cgroup(const std::string& file, const std::string& text) {
  return threads_under({{"proc/self/cgroup", "0::/job/step\n"}, {"sys/fs/cgroup/" + file, text}});
}

}  // namespace

TEST_CASE("the default threads respect a cgroup and its ancestors", "[os]") {
  CHECK(threads_under({}) == 128);
  CHECK(threads_in_cgroup("job/step/memory.max", "max\n") == 128);
  CHECK(threads_in_cgroup("job/step/memory.max", "1073741824\n") == 66);
  CHECK(threads_in_cgroup("job/memory.high", "536870912\n") == 18);
  CHECK(threads_in_cgroup("memory.max", "100000000\n") == 2);
  CHECK(threads_in_cgroup("other/memory.max", "100000000\n") == 128);
  CHECK(threads_in_cgroup("job/cpu.max", "250000 100000\n") == 3);
  CHECK(threads_under({{"proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/b\n"},
                       {"sys/fs/cgroup/memory/b/memory.limit_in_bytes", "536870912\n"}}) == 18);
}

TEST_CASE("the default threads respect Slurm's CPUs for the task", "[os]") {
  CHECK(threads_under({}, {{"SLURM_CPUS_PER_TASK", "4"}, {"SLURM_CPUS_ON_NODE", "32"}}) == 4);
  CHECK(threads_under({}, {{"SLURM_CPUS_ON_NODE", "32"}}) == 32);
  CHECK(threads_under({}, {{"SLURM_CPUS_PER_TASK", "500"}}) == 128);
  CHECK(threads_under({}, {{"SLURM_CPUS_PER_TASK", "x"}}) == 128);
}
