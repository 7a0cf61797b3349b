#include "lib/io/shelf.hpp"

#include "formats/base/bytes.hpp"
#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

/// Keeps a few tapes on the shelf at a time, and reads them back in any order.
bool gives_back_all(Shelf& shelf, test::Random random) {
  const auto some_size = [&] { return random.below(random.one_in(3) ? 2000 : 20); };
  std::vector<std::pair<Shelf::Tape, std::string>> kept;
  Shelf::Writer writer(shelf);
  for (int round = 0; round < 300; ++round) {
    std::string bytes;
    for (size_t pieces = random.below(6); pieces > 0; --pieces) {
      const std::string piece(some_size(), char(random.below(256)));
      writer.append(piece);
      bytes += piece;
    }
    kept.emplace_back(writer.finish(), bytes);
    if (kept.size() < 5) continue;
    std::swap(kept[random.below(kept.size())], kept.back());
    Shelf::Reader reader(shelf, kept.back().first);
    for (std::string_view rest = kept.back().second; !rest.empty();) {
      std::vector<char> found(std::min(some_size(), rest.size()));
      reader.read(found);
      if (!rest.starts_with(bytes_of(found))) return false;
      rest.remove_prefix(found.size());
    }
    kept.pop_back();
  }
  return true;
}

}  // namespace

TEST_CASE("the shelf gives back what it was given, from memory and from files", "[io]") {
  constexpr unsigned kThreads = 12;
  Shelf shelf({temporary_folder(), 256, GENERATE(0U, 20000U), kThreads});
  std::atomic<unsigned> right = 0;
  in_parallel(kThreads,
              [&](size_t thread) { right += gives_back_all(shelf, test::Random(thread)); });
  CHECK(right == kThreads);
}
