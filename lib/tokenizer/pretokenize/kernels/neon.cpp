#include <arm_neon.h>

#include "lib/tokenizer/pretokenize/kernels/kernels.hpp"
#include "lib/tokenizer/pretokenize/kernels/window_scan.hpp"

namespace tokmill::kernels {
namespace {

class Block {
 public:
  /// Deals the bytes into four vectors in turn, which makes their mask cheap to assemble.
  explicit Block(const char* at) : lanes_(vld4q_u8(reinterpret_cast<const uint8_t*>(at))) {}

  Mask equal(char c) const {
    return bits([c](uint8x16_t bytes) { return vceqq_u8(bytes, all(c)); });
  }
  Mask between(char first, char last) const {
    return bits([=](uint8x16_t bytes) { return within(bytes, first, last); });
  }
  Mask letters() const {
    return bits([](uint8x16_t bytes) { return within(vorrq_u8(bytes, all(0x20)), 'a', 'z'); });
  }
  Mask non_ascii() const {
    return bits([](uint8x16_t bytes) { return bytes; });
  }

  static void write_offsets(Mask bits, uint32_t base, uint32_t* out) {
    write_offsets_by_bit(bits, base, out);
  }

 private:
  static uint8x16_t all(int byte) { return vdupq_n_u8(uint8_t(byte)); }
  static uint8x16_t within(uint8x16_t bytes, char first, char last) {
    return vcleq_u8(vsubq_u8(bytes, all(first)), all(last - first));
  }

  /// The top bit of each tested byte. Shifts gather four neighbours into a nibble, repeated in
  /// both halves of a byte, and a narrowing shift joins the nibbles in pairs.
  template <typename Test>
  Mask bits(Test test) const {
    const uint8x16_t low = vsriq_n_u8(test(lanes_.val[1]), test(lanes_.val[0]), 1);
    const uint8x16_t high = vsriq_n_u8(test(lanes_.val[3]), test(lanes_.val[2]), 1);
    const uint8x16_t nibbles = vsriq_n_u8(high, low, 2);
    const uint8x16_t twice = vsriq_n_u8(nibbles, nibbles, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(twice), 4)), 0);
  }

  uint8x16x4_t lanes_;
};

template <KnownPattern Pattern>
using Scans = WindowScan<Block, Pattern>;

}  // namespace

Kernel neon() { return {"neon", select<Scans>, make_keys_singly}; }

}  // namespace tokmill::kernels
