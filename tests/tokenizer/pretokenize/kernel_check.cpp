// Holds every kernel that this CPU can run equal to the scalar one, in its pieces and their keys.
// Usage: kernel_check [ROUNDS]

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "formats/base/buffer.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"
#include "tests/support/random.hpp"
#include "tests/support/scans.hpp"

using namespace tokmill;
using test::piece_ends;

namespace {

/// Of random pieces, some too long for a key, at a random place in the row.
bool makes_plain_keys(const Kernel& kernel, test::Random& random) {
  const size_t count = 1 + random.below(40);
  const size_t at = random.below(20);
  std::vector<uint32_t> bounds{uint32_t(random.below(4))};
  while (bounds.size() <= count)
    bounds.push_back(bounds.back() + 1 + uint32_t(random.below(random.one_in(20) ? 300 : 18)));
  bounds.insert(bounds.end(), KeyedPieces::kOverrun, uint32_t{bounds.back()});
  std::string text(bounds.back() + kPadding, 0);
  for (char& byte : text) byte = char(random.below(256));

  constexpr int kBits = 10;
  static char lines[1 << (kBits + KeyedLines::kLineBits)];
  KeyedPieces expected;
  KeyedPieces found;
  make_keys_singly(text.data(), bounds.data(), count, {lines, 64 - kBits}, expected, at);
  kernel.make_keys(text.data(), bounds.data(), count, {lines, 64 - kBits}, found, at);
  const auto same = [&](auto field) {
    return std::equal(found.*field + at, found.*field + at + count, expected.*field + at);
  };
  return same(&KeyedPieces::firsts) && same(&KeyedPieces::seconds) && same(&KeyedPieces::lines) &&
         same(&KeyedPieces::texts) && same(&KeyedPieces::sizes);
}

}  // namespace

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 20000;
  const std::vector<Kernel> kernels = available_kernels();
  test::Random random(1);
  for (long round = 0; round < rounds; ++round) {
    for (const Kernel& kernel : kernels) {
      if (makes_plain_keys(kernel, random)) continue;
      std::printf("%s makes a wrong key in round %ld\n", kernel.name.data(), round);
      return EXIT_FAILURE;
    }
    const std::string text = random.mix(test::kAwkwardFragments, round % 50 == 0 ? 1500 : 100);
    // What follows the text must not matter.
    const std::string padded =
        text + random.mix(test::kAwkwardFragments, 4) + std::string(kPadding, 's');
    for (size_t i = 0; i < std::size(kKnownPatterns); ++i) {
      const auto expected =
          piece_ends(kernels[0].scanner(kKnownPatterns[i].value), padded.data(), text.size());
      for (const Kernel& kernel : std::span(kernels).subspan(1)) {
        const auto found =
            piece_ends(kernel.scanner(kKnownPatterns[i].value), padded.data(), text.size());
        if (found == expected) continue;
        const auto [got, wanted] =
            std::mismatch(found.begin(), found.end(), expected.begin(), expected.end());
        std::printf("%s, pattern %zu: a piece ends at %u, not %u, in:\n", kernel.name.data(), i,
                    *got, *wanted);
        for (const char byte : text)
          std::printf(byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", uint8_t(byte));
        return EXIT_FAILURE;
      }
    }
  }
  for (const Kernel& kernel : kernels)
    std::printf("%s agrees on %ld texts\n", kernel.name.data(), rounds);
  return EXIT_SUCCESS;
}
