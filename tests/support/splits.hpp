#pragma once

#include "lib/tokenizer/pretokenize/pre_tokenizer.hpp"

namespace tokmill::test {

/// As begins and ends, which test frameworks can print.
inline std::vector<uint32_t> split_with(const PreTokenizer& pre_tokenizer, std::string_view text) {
  const Buffer<char> padded(text);
  Pieces pieces;
  SplitScratch scratch;
  pre_tokenizer.apply({view(padded)}, Start::kSegment, pre_tokenizer.step_count(), pieces, scratch);
  std::vector<uint32_t> bounds;
  for (const auto [begin, end] : pieces.spans) bounds.insert(bounds.end(), {begin, end});
  return bounds;
}

inline PreTokenizer on_engines(const std::vector<spec::PreTokenizer>& steps) {
  return {{steps.begin(), steps.end()}, plain_kernel()};
}

inline std::vector<PlannedStep> plan_without_model(const std::vector<spec::PreTokenizer>& steps) {
  return plan_steps(steps, [] { return std::vector<Neighbours>(); });
}

inline PreTokenizer compiled(const std::vector<spec::PreTokenizer>& steps) {
  return {plan_without_model(steps), chosen_kernel()};
}

}  // namespace tokmill::test
