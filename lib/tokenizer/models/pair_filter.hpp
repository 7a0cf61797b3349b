#pragma once

#include <cstdint>
#include <vector>

#include "formats/base/frozen.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/trie.hpp"

namespace tokmill {

/// A set of pairs that may wrongly say yes, but never wrongly no. Immutable.
class PairFilter {
 public:
  class Builder {
   public:
    void add(uint32_t left, uint32_t right) {
      const size_t bit = index(left, right);
      words_[bit / 64] |= uint64_t{1} << (bit % 64);
    }
    PairFilter finish() { return PairFilter(freeze(std::move(words_))); }

   private:
    std::vector<uint64_t> words_ = std::vector<uint64_t>((size_t{1} << kIndexBits) / 64);
  };

  /// One that has no pairs.
  PairFilter() = default;

  /// Of each two characters that stand side by side in a key.
  static PairFilter of(std::span<const Trie::Entry> entries) {
    Builder pairs;
    for (const Trie::Entry& entry : entries) {
      char32_t previous = utf8::kInvalid;
      utf8::for_each(entry.key, [&](char32_t c, std::string_view) {
        if (previous != utf8::kInvalid) pairs.add(previous, c);
        previous = c;
      });
    }
    return pairs.finish();
  }

  bool may_contain(uint32_t left, uint32_t right) const {
    const size_t bit = index(left, right);
    return !words_.empty() && (words_[bit / 64] >> (bit % 64) & 1) != 0;
  }

  static auto members(auto& self) { return std::tie(self.words_); }

 private:
  static constexpr int kIndexBits = 23;

  explicit PairFilter(Frozen<uint64_t> words) : words_(std::move(words)) {}

  static size_t index(uint32_t left, uint32_t right) {
    return (uint64_t{left} << 32 | right) * 0x9E3779B97F4A7C15 >> (64 - kIndexBits);
  }

  Frozen<uint64_t> words_;
};

}  // namespace tokmill
