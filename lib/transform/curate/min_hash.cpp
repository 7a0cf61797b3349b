#include "lib/transform/curate/min_hash.hpp"

#include <cassert>
#include <cmath>
#include <numeric>
#include <vector>

#include "formats/base/bytes.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {
namespace {

constexpr size_t kBandedBins = 168;  // Each band costs a key for each document.

using BinOrder = std::array<uint8_t, MinHash::kBins>;

/// For each bin, the round in which it offers its value to each other. No two offer to the same bin
/// in one round.
const std::vector<BinOrder>& offering_rounds() {
  static const std::vector<BinOrder> kRounds = [] {
    std::vector<BinOrder> rounds(MinHash::kBins);
    for (size_t target = 0; target < MinHash::kBins; ++target) {
      BinOrder order;
      std::iota(order.begin(), order.end(), 0);
      for (size_t i = order.size() - 1; i > 0; --i)
        std::swap(order[i], order[split_mix(split_mix(0, target), i) % (i + 1)]);
      for (size_t bin = 0; bin < MinHash::kBins; ++bin) rounds[bin][target] = order[bin];
    }
    return rounds;
  }();
  return kRounds;
}

}  // namespace

MinHash::Bands MinHash::Bands::for_threshold(double threshold) {
  constexpr double kRecall = 0.95;
  for (size_t rows = kBandedBins / 4;; --rows) {
    const Bands bands{kBandedBins / rows, rows};
    const double missed = std::pow(1 - std::pow(threshold, double(rows)), double(bands.count));
    if (1 - missed >= kRecall || rows == 1) return bands;
  }
}

/// A small set leaves bins empty. Each of those takes the value of the first filled one in a random
/// order of its own, which keeps the estimate unbiased (Shrivastava's optimal densification).
bool MinHash::finish() {
  const auto empty = size_t(std::ranges::count(values_, kEmpty));
  if (empty == 0 || empty == kBins) return empty == 0;
  const std::vector<BinOrder>& rounds = offering_rounds();
  BinOrder earliest;
  BinOrder giver{};
  earliest.fill(UINT8_MAX);
  for (size_t bin = 0; bin < kBins; ++bin) {
    if (values_[bin] == kEmpty) continue;
    const BinOrder round = rounds[bin];
    for (size_t target = 0; target < kBins; ++target) {
      giver[target] = round[target] <= earliest[target] ? uint8_t(bin) : giver[target];
      earliest[target] = std::min(earliest[target], round[target]);
    }
  }
  for (size_t bin = 0; bin < kBins; ++bin)
    values_[bin] = either(values_[bin] == kEmpty, values_[giver[bin]], values_[bin]);
  return true;
}

/// Bins that have one value get different bytes, or one chance agreement would count many times.
MinHash::Signature MinHash::signature() const {
  Signature bytes;
  for (size_t bin = 0; bin < kBins; ++bin)
    bytes[bin] = uint8_t(values_[bin] * (0x9E3779B97F4A7C15 * (2 * bin + 1)) >> 56);
  return bytes;
}

uint64_t MinHash::hash_of_band(Bands bands, size_t band) const {
  assert(band < bands.count);
  return hash_bytes(bytes_of(std::span(values_).subspan(band * bands.rows, bands.rows)), band);
}

double MinHash::similarity(const Signature& a, const Signature& b) {
  uint16_t equal = 0;
  for (size_t bin = 0; bin < kBins; ++bin) equal = uint16_t(equal + (a[bin] == b[bin]));
  // Of the values that differ, one in 256 has the same byte.
  constexpr double kChance = 1.0 / 256;
  return std::max(0.0, (double(equal) / kBins - kChance) / (1 - kChance));
}

}  // namespace tokmill
