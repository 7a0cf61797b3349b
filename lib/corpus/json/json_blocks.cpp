#include "lib/corpus/json/json_blocks.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <cstdint>

#include "lib/corpus/json/json_string.hpp"

namespace tokmill {

#if defined(__x86_64__)
namespace {

/// The backslashes that start an escape, given that the block does not start within one. They are
/// every other one of each run, from its first. An addition carries through the runs that start
/// at an odd place, and so picks them out:
///
///     text          a\\\"b\n
///     backslashes   .111..1.
///     odd runs      .111....
///     result        .1.1..1.
uint64_t find_escapers(uint64_t backslashes) {
  constexpr uint64_t kOddPlaces = 0xAAAAAAAAAAAAAAAA;
  const uint64_t run_starts = backslashes & ~(backslashes << 1);
  const uint64_t odd_runs = backslashes & ~(backslashes + (run_starts & kOddPlaces));
  return (odd_runs & kOddPlaces) | (backslashes & ~odd_runs & ~kOddPlaces);
}

[[gnu::target("avx512bw,avx512vbmi,avx512vbmi2,popcnt")]] void unescape_by_avx512(
    const char*& read, const char* end, char*& written, const char* full) {
  const __m512i low_meanings = _mm512_loadu_si512(kJsonEscapes.data());
  const __m512i high_meanings = _mm512_loadu_si512(kJsonEscapes.data() + 64);
  const char* at = read;
  char* to = written;
  uint64_t starts_escaped = 0;
  while (end - at >= 64 && to < full) {
    const __m512i bytes = _mm512_loadu_si512(at);
    const uint64_t backslashes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\'));
    const uint64_t escapers = find_escapers(backslashes & ~starts_escaped);
    const uint64_t escaped = escapers << 1 | starts_escaped;
    const __m512i meanings = _mm512_permutex2var_epi8(low_meanings, bytes, high_meanings);
    const uint64_t meaningless =
        _mm512_testn_epi8_mask(meanings, meanings) | _mm512_movepi8_mask(bytes);
    const uint64_t quotes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"'));
    const uint64_t controls = _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(0x20));
    if (((escaped & meaningless) | (quotes & ~escaped) | controls) != 0) break;

    const __m512i decoded = _mm512_mask_mov_epi8(bytes, escaped, meanings);
    _mm512_storeu_si512(to, _mm512_mask_compress_epi8(decoded, ~escapers, decoded));
    to += __builtin_popcountll(~escapers);
    at += 64;
    starts_escaped = escapers >> 63;
  }
  read = at - starts_escaped;
  written = to;
}

}  // namespace
#endif

UnescapeBlocks block_unescaper() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
      __builtin_cpu_supports("avx512vbmi2"))
    return unescape_by_avx512;
#endif
  return nullptr;
}

}  // namespace tokmill
