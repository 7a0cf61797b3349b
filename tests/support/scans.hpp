#pragma once

#include <vector>

#include "lib/tokenizer/pretokenize/scanner.hpp"

namespace tokmill::test {

inline std::vector<uint32_t> piece_ends(Scan scan, const char* text, size_t size) {
  std::vector<uint32_t> all;
  uint32_t ends[kScanRoom];
  for (uint32_t at = 0; at < size; at = all.back()) {
    all.insert(all.end(), ends, ends + scan(text, uint32_t(size), at, ends));
  }
  return all;
}

}  // namespace tokmill::test
