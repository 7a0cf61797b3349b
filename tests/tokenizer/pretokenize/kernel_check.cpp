// Holds every kernel that this CPU can run equal to the scalar scanner.
// Usage: kernel_check [ROUNDS]

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "formats/base/buffer.hpp"
#include "lib/pretokenize/scanner.hpp"
#include "tests/support/random.hpp"
#include "tests/support/scans.hpp"

using namespace tokmill;
using test::piece_ends;

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 20000;
  const std::vector<Kernel> kernels = available_kernels();
  test::Random random(1);
  for (long round = 0; round < rounds; ++round) {
    const std::string text = random.mix(test::kAwkwardFragments, round % 50 == 0 ? 1500 : 100);
    // What follows the text must not matter.
    const std::string padded =
        text + random.mix(test::kAwkwardFragments, 4) + std::string(kPadding, 's');
    for (size_t i = 0; i < kKnownPatterns; ++i) {
      const auto expected =
          piece_ends(kernels[0].scanner(KnownPattern(i)), padded.data(), text.size());
      for (const Kernel& kernel : std::span(kernels).subspan(1)) {
        const auto found = piece_ends(kernel.scanner(KnownPattern(i)), padded.data(), text.size());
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
