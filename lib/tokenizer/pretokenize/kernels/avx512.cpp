#include <immintrin.h>

#include "lib/tokenizer/pretokenize/kernels/kernels.hpp"
#include "lib/tokenizer/pretokenize/kernels/lane_keys.hpp"
#include "lib/tokenizer/pretokenize/kernels/window_scan.hpp"

namespace tokmill::kernels {
namespace {

class Block {
 public:
  explicit Block(const char* at) : bytes_(_mm512_loadu_si512(at)) {}

  Mask equal(char c) const { return _mm512_cmpeq_epi8_mask(bytes_, all(c)); }
  Mask between(char first, char last) const { return within(bytes_, first, last); }
  Mask letters() const { return within(bytes_ | all(0x20), 'a', 'z'); }
  Mask non_ascii() const { return _mm512_movepi8_mask(bytes_); }

  /// Compresses the bytes 0 to 63 by the mask, and widens them sixteen at a time.
  static void write_offsets(Mask bits, uint32_t base, uint32_t* out) {
    const __m512i positions = _mm512_set_epi64(
        0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
        0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    alignas(64) __m128i packed[4];
    _mm512_store_si512(packed, _mm512_maskz_compress_epi8(bits, positions));
    for (size_t i = 0; i < (__builtin_popcountll(bits) <= 32 ? 2U : 4U); ++i) {
      const __m512i offsets = _mm512_maskz_cvtepu8_epi32(0xFFFF, packed[i]);
      _mm512_storeu_si512(out + 16 * i, _mm512_add_epi32(offsets, _mm512_set1_epi32(int(base))));
    }
  }

 private:
  static __m512i all(int byte) { return _mm512_set1_epi8(char(byte)); }
  static Mask within(__m512i bytes, char first, char last) {
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, all(first)), all(last - first));
  }

  __m512i bytes_;
};

/// GCC 12 warns of its own headers unless these operations have a mask.
struct Lanes {
  using Words = uint64_t __attribute__((vector_size(64)));
  static constexpr __mmask8 kAll = 0xFF;

  static Words widen(const uint32_t* at) {
    const __m256i narrow = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
    return Words(_mm512_maskz_cvtepu32_epi64(kAll, narrow));
  }
  static Words smaller(Words words, uint32_t limit) {
    return Words(_mm512_maskz_min_epu64(kAll, __m512i(words), _mm512_set1_epi64(limit)));
  }
  static Words ones_shifted_left(Words by) {
    return Words(_mm512_maskz_sllv_epi64(kAll, _mm512_set1_epi64(-1), __m512i(by)));
  }
  static Words ones_shifted_right(Words by) {
    return Words(_mm512_maskz_srlv_epi64(kAll, _mm512_set1_epi64(-1), __m512i(by)));
  }
  static void gather(const char* text, const uint32_t* starts, Words& first, Words& second) {
    const auto piece = [&](size_t i) {
      return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + starts[i]));
    };
    const auto every_other_from = [&](size_t i) {
      __m512i pieces = _mm512_zextsi128_si512(piece(i));
      pieces = _mm512_inserti32x4(pieces, piece(i + 2), 1);
      pieces = _mm512_inserti32x4(pieces, piece(i + 4), 2);
      return _mm512_inserti32x4(pieces, piece(i + 6), 3);
    };
    const __m512i even = every_other_from(0);
    const __m512i odd = every_other_from(1);
    first = Words(_mm512_maskz_unpacklo_epi64(kAll, even, odd));
    second = Words(_mm512_maskz_unpackhi_epi64(kAll, even, odd));
  }
};

template <KnownPattern Pattern>
using Scans = WindowScan<Block, Pattern>;

}  // namespace

Kernel avx512() { return {"avx512", select<Scans>, make_keys<Lanes>}; }

}  // namespace tokmill::kernels
