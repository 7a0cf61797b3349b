#pragma once

#include <cstdint>

namespace tokmill {

/// Output `index` of Vigna's SplitMix64. No two indexes give the same.
constexpr uint64_t split_mix(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace tokmill
