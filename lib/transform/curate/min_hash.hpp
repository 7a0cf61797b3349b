#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace tokmill {

/// A sample of a set of hashes, from which its Jaccard similarity with another can be estimated.
///
/// This is Broder's MinHash with one permutation, after Li, Owen and Zhang: each hash falls into
/// one bin, which keeps its least. So a hash costs one step, and not one for each value.
class MinHash {
 public:
  static constexpr size_t kBins = 256;
  /// A byte of each bin's value.
  using Signature = std::array<uint8_t, kBins>;

  /// Two sets are compared only if all values agree in one *band* of their bins.
  struct Bands {
    size_t count;
    size_t rows;

    /// The fewest with which 19 in 20 pairs at the threshold are compared.
    static Bands for_threshold(double threshold);
  };

  MinHash() { clear(); }

  void clear() { values_.fill(kEmpty); }
  void add(std::span<const uint64_t> hashes) {
    for (const uint64_t hash : hashes) {
      uint64_t& value = values_[hash >> 56];
      value = std::min(value, hash & (kEmpty - 1));
    }
  }
  /// Call it before the methods below. False if the set is empty.
  bool finish();

  Signature signature() const;
  uint64_t hash_of_band(Bands bands, size_t band) const;

  static double similarity(const Signature& a, const Signature& b);

 private:
  static constexpr uint64_t kEmpty = UINT64_MAX;

  std::array<uint64_t, kBins> values_;
};

}  // namespace tokmill
