#include <immintrin.h>

#include "lib/tokenizer/pretokenize/kernels/kernels.hpp"
#include "lib/tokenizer/pretokenize/kernels/lane_keys.hpp"
#include "lib/tokenizer/pretokenize/kernels/window_scan.hpp"

namespace tokmill::kernels {
namespace {

class Block {
 public:
  explicit Block(const char* at)
      : low_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at))),
        high_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at + 32))) {}

  Mask equal(char c) const {
    return bits(_mm256_cmpeq_epi8(low_, all(c)), _mm256_cmpeq_epi8(high_, all(c)));
  }
  Mask between(char first, char last) const {
    return bits(within(low_, first, last), within(high_, first, last));
  }
  Mask letters() const {
    return bits(within(low_ | all(0x20), 'a', 'z'), within(high_ | all(0x20), 'a', 'z'));
  }
  Mask non_ascii() const { return bits(low_, high_); }

  static void write_offsets(Mask bits, uint32_t base, uint32_t* out) {
    write_offsets_by_bit(bits, base, out);
  }

 private:
  static __m256i all(int byte) { return _mm256_set1_epi8(char(byte)); }

  /// Moves the range to the top of the signed bytes, where one comparison finds it.
  static __m256i within(__m256i bytes, char first, char last) {
    return _mm256_cmpgt_epi8(_mm256_add_epi8(bytes, all(127 - last)), all(126 - (last - first)));
  }

  static Mask bits(__m256i low, __m256i high) {
    return uint32_t(_mm256_movemask_epi8(low)) | Mask{uint32_t(_mm256_movemask_epi8(high))} << 32;
  }

  __m256i low_;
  __m256i high_;
};

struct Lanes {
  using Words = uint64_t __attribute__((vector_size(32)));

  static Words widen(const uint32_t* at) {
    return Words(_mm256_cvtepu32_epi64(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at))));
  }
  static Words smaller(Words words, uint32_t limit) {
    return Words(_mm256_min_epu32(__m256i(words), _mm256_set1_epi64x(limit)));
  }
  static Words ones_shifted_left(Words by) {
    return Words(_mm256_sllv_epi64(_mm256_set1_epi64x(-1), __m256i(by)));
  }
  static Words ones_shifted_right(Words by) {
    return Words(_mm256_srlv_epi64(_mm256_set1_epi64x(-1), __m256i(by)));
  }
  static void gather(const char* text, const uint32_t* starts, Words& first, Words& second) {
    const auto piece = [&](size_t i) { return reinterpret_cast<const __m128i*>(text + starts[i]); };
    const __m256i even = _mm256_loadu2_m128i(piece(2), piece(0));
    const __m256i odd = _mm256_loadu2_m128i(piece(3), piece(1));
    first = Words(_mm256_unpacklo_epi64(even, odd));
    second = Words(_mm256_unpackhi_epi64(even, odd));
  }
};

template <KnownPattern Pattern>
using Scans = WindowScan<Block, Pattern>;

}  // namespace

Kernel avx2() { return {"avx2", select<Scans>, make_keys<Lanes>}; }

}  // namespace tokmill::kernels
