#include "lib/os/shared_writer.hpp"

#include <linux/magic.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <set>
#include <sstream>

#include "formats/base/error.hpp"
#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

/// What the documentation promises: ext4, XFS or tmpfs, from Linux 5.14 on.
bool should_allow_mapped_writes(const File& file) {
  utsname system{};
  REQUIRE(uname(&system) == 0);
  std::pair<int, int> version;
  char dot = 0;
  std::istringstream(system.release) >> version.first >> dot >> version.second;
  const int64_t magic = file.file_system_magic();
  return version >= std::pair(5, 14) &&
         (magic == TMPFS_MAGIC || magic == EXT4_SUPER_MAGIC || magic == XFS_SUPER_MAGIC);
}

}  // namespace

TEST_CASE("mapped and plain writes from many threads leave the same bytes", "[os]") {
  // A container's own file system is often an overlay, which allows none.
  const bool in_memory = GENERATE(false, true) && access("/dev/shm", W_OK) == 0;
  const File file = File::temporary(in_memory ? "/dev/shm" : temporary_folder());
  SharedWriter writer(file);
  test::Random random(5);
  std::atomic<size_t> mapped = 0;
  // Each round crosses the end of a window, and the last goes back to an earlier one.
  for (const uint64_t mebibytes : {62, 126, 4094, 190}) {
    const uint64_t start = (mebibytes << 20) + random.below(4096);
    std::string expected;
    std::vector<size_t> cuts{0};
    while (expected.size() < size_t{4} << 20) {
      expected.append(random.below(100000), char(1 + random.below(255)));
      cuts.push_back(expected.size());
    }
    in_parallel(cuts.size() - 1, 4, [&](size_t i) {
      const auto bytes = std::string_view(expected).substr(cuts[i], cuts[i + 1] - cuts[i]);
      if (i % 2 == 0 && writer.write_mapped(start + cuts[i], bytes)) {
        ++mapped;
      } else {
        writer.write_at(start + cuts[i], bytes);
      }
    });
    std::string found(expected.size(), '\0');
    file.read_at(start, found);
    REQUIRE(bool(found == expected));
  }
  if (should_allow_mapped_writes(file)) CHECK(mapped > 0);
}

TEST_CASE("gathered writes leave the same bytes, and each thread learns of its failure", "[os]") {
  test::Random random(6);
  std::string expected;
  std::vector<size_t> cuts{0};
  while (cuts.size() < 3000) {
    expected.append(random.below(3000), char(1 + random.below(255)));
    cuts.push_back(expected.size());
  }
  std::atomic<size_t> failures = 0;
  const auto write_all = [&](const File& file) {
    SharedWriter writer(file);
    in_parallel(cuts.size() - 1, 64, [&](size_t i) {
      try {
        writer.write_gathered(cuts[i], expected.substr(cuts[i], cuts[i + 1] - cuts[i]));
      } catch (const IoError&) {
        failures += cuts[i] < cuts[i + 1];
      }
    });
  };
  const File file = File::temporary(temporary_folder());
  write_all(file);
  std::string found(expected.size(), '\0');
  file.read_at(0, found);
  CHECK(bool(found == expected));
  CHECK(failures == 0);

  write_all(File::for_appending("/dev/full"));
  CHECK(failures == std::set(cuts.begin(), cuts.end()).size() - 1);
}
