#pragma once

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <array>

#include "formats/base/bytes.hpp"

namespace tokmill {

using Bytes16 = uint8_t __attribute__((vector_size(16)));

/// A bit for each of 64 bytes that passes `test`, which compares a Bytes16. It uses only what
/// every CPU of the architecture has.
template <typename Test>
uint64_t byte_mask(const char* block, Test test) {
  uint64_t bits = 0;
  for (size_t i = 0; i < 64; i += sizeof(Bytes16)) {
    const auto passed = test(load<Bytes16>(block + i));
#if defined(__SSE2__)
    bits |= uint64_t(_mm_movemask_epi8(__m128i(passed))) << i;
#else
    // The product gathers one bit of each byte in its top byte.
    const auto halves = std::bit_cast<std::array<uint64_t, 2> >(passed);
    for (size_t half = 0; half < 2; ++half) {
      bits |= ((halves[half] & 0x8080808080808080) * 0x0002040810204081 >> 56) << (i + 8 * half);
    }
#endif
  }
  return bits;
}

}  // namespace tokmill
