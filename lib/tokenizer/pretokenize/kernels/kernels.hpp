#pragma once

#include <utility>

#include "lib/pretokenize/scanner.hpp"

/// Each kernel is one file, compiled for its CPU, that instantiates window_scan.hpp. So that no
/// code for that CPU leaks to others, what those files share is inlined or local to them.
namespace tokmill::kernels {

Scan avx2(KnownPattern pattern);
Scan avx512(KnownPattern pattern);
Scan neon(KnownPattern pattern);

/// `Scans<pattern>::scan`, for a pattern known only at run time.
template <template <KnownPattern> typename Scans>
Scan select(KnownPattern pattern) {
  return [pattern]<size_t... Index>(std::index_sequence<Index...>) {
    constexpr Scan kScans[] = {Scans<KnownPattern(Index)>::scan...};
    return kScans[size_t(pattern)];
  }
  (std::make_index_sequence<kKnownPatterns>());
}

}  // namespace tokmill::kernels
