#include "lib/tokenizer/pretokenize/kernels/kernels.hpp"

namespace tokmill {
namespace {

template <KnownPattern Pattern>
struct ScalarScan {
  static size_t scan(const char* text, uint32_t size, uint32_t from, uint32_t* ends) {
    size_t count = 0;
    while (from < size && count < kScanPieces)
      ends[count++] = from = scan_one(Pattern, text, size, from);
    return count;
  }
};

}  // namespace

std::vector<Kernel> available_kernels() {
  std::vector<Kernel> kernels{{"scalar", kernels::select<ScalarScan>, make_keys_singly}};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    kernels.push_back(kernels::avx2());
    // VBMI2 also rules out the first CPUs with AVX-512, which lowered their clock for it.
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vbmi2"))
      kernels.push_back(kernels::avx512());
  }
#elif defined(__aarch64__)
  kernels.push_back(kernels::neon());
#endif
  return kernels;
}

}  // namespace tokmill
