#include "formats/base/buffer.hpp"
#include "formats/base/utf8.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/scans.hpp"

namespace tokmill::fuzz {

void kernels(std::string_view bytes) {
  static const std::vector<Kernel> kKernels = available_kernels();
  if (bytes.empty()) return;
  const KnownPattern pattern = kKnownPatterns[uint8_t(bytes[0]) % std::size(kKnownPatterns)].value;
  const std::string text = utf8::repair(bytes.substr(1));
  const std::string padded = text + std::string(kPadding, bytes[0]);
  const auto expected = test::piece_ends(kKernels[0].scanner(pattern), padded.data(), text.size());
  for (const Kernel& kernel : std::span(kKernels).subspan(1)) {
    require(test::piece_ends(kernel.scanner(pattern), padded.data(), text.size()) == expected,
            "each kernel agrees with the scalar one");
  }
}

}  // namespace tokmill::fuzz
