#pragma once

#include <cstdint>
#include <vector>

#include "formats/base/utf8.hpp"

namespace tokmill {

/// A set of pairs that may wrongly say yes, but never wrongly no.
class PairFilter {
 public:
  void add(uint32_t left, uint32_t right) { bits_[index(left, right)] = true; }
  /// Adds each two characters that stand side by side in `text`.
  void add_neighbours(std::string_view text) {
    char32_t previous = utf8::kInvalid;
    utf8::for_each(text, [&](char32_t c, std::string_view) {
      if (previous != utf8::kInvalid) add(previous, c);
      previous = c;
    });
  }
  bool may_contain(uint32_t left, uint32_t right) const { return bits_[index(left, right)]; }

 private:
  static constexpr int kIndexBits = 23;

  static size_t index(uint32_t left, uint32_t right) {
    return (uint64_t{left} << 32 | right) * 0x9E3779B97F4A7C15 >> (64 - kIndexBits);
  }

  std::vector<bool> bits_ = std::vector<bool>(size_t{1} << kIndexBits);
};

}  // namespace tokmill
