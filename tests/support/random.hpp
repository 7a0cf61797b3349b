#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace tokmill::test {

/// Seeded, and the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  size_t below(size_t bound) { return engine_() % bound; }
  bool one_in(size_t odds) { return below(odds) == 0; }

  template <typename Range>
  auto pick(const Range& choices) {
    return std::begin(choices)[below(std::size(choices))];
  }

  /// Up to `most` fragments. A text draws on only a few, so that rare neighbours meet.
  template <typename Range>
  std::string mix(const Range& fragments, size_t most) {
    std::vector<std::string_view> chosen(2 + below(10));
    for (std::string_view& fragment : chosen) fragment = pick(fragments);
    std::string text;
    for (size_t count = below(most + 1); count > 0; --count) {
      const std::string_view fragment = pick(chosen);
      for (size_t repeats = one_in(40) ? below(80) : 1; repeats > 0; --repeats) text += fragment;
    }
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

/// Something of every class that a split pattern or normalizer tells apart, in every UTF-8 length.
// clang-format off
constexpr std::string_view kAwkwardFragments[] = {
    " ", " ", " ", "  ", "\n", "\n", "\r\n", "\t", "\v", "\u0085", "\u00A0", "\u2028", "\u3000",
    "a", "b", "e", "the", "word", "A", "HTTP", "\u00E9", "\u00C9", "\u01C5", "\u02B0", "\U0001D400",
    "'", "'s", "'S", "'t", "'ll", "'Ll", "'re", "'v", "'\u017F",
    "1", "23", "\u0663", "\u2460", "\U0001D7D8",
    ".", ",", "/", "<", ">", "!?", "_", "\u00BF", "\u3002", "\u2581", "\U0001F600",
    "\u0301", "\u0334", "\u093F", "\uFE0F", "\x01", "\x7F", "\u200D", "\U000E0001",
    "\u4E2D", "\u6587", "\u3042", "\u30FB", "\u3099", "\u3040", "\u9FA6", "\uAC00", "\u1161", "\uFB01",
    "\u4DFF", "\u4E00", "\u8FFF", "\uB000", "\uCFFF"};
// clang-format on

}  // namespace tokmill::test
