#include <immintrin.h>

#include "lib/pretokenize/kernels/kernels.hpp"
#include "lib/pretokenize/kernels/window_scan.hpp"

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

template <KnownPattern Pattern>
using Scans = WindowScan<Block, Pattern>;

}  // namespace

Scan avx512(KnownPattern pattern) { return select<Scans>(pattern); }

}  // namespace tokmill::kernels
