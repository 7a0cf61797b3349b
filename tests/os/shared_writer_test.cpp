#include "lib/io/shared_writer.hpp"

#include <fcntl.h>

#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("mapped and plain writes from many threads leave the same bytes", "[io]") {
  const test::Folder folder;
  const File file(folder / "f", O_RDWR | O_CREAT);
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
  if (mapped == 0) WARN("this file system or kernel allows no mapped writes");
}
