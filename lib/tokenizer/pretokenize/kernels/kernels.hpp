#pragma once

#include <iterator>

#include "lib/tokenizer/pretokenize/scanner.hpp"

/// Each kernel is one file, compiled for its CPU, that instantiates window_scan.hpp and
/// lane_keys.hpp. So that no
/// code for that CPU leaks to others, what those files share is inlined or local to them.
namespace tokmill::kernels {

Kernel avx2();
Kernel avx512();
Kernel neon();

/// `Scans<pattern>::scan`, for a pattern known only at run time.
template <template <KnownPattern> typename Scans, size_t Row = 0>
Scan select(KnownPattern pattern) {
  constexpr KnownPattern kCandidate = kKnownPatterns[Row].value;
  if constexpr (Row + 1 < std::size(kKnownPatterns)) {
    if (pattern != kCandidate) return select<Scans, Row + 1>(pattern);
  }
  return Scans<kCandidate>::scan;
}

}  // namespace tokmill::kernels
