#pragma once

#include "lib/corpus/boundaries.hpp"
#include "lib/tokenizer/seam_finder.hpp"

namespace tokmill {

/// Cuts documents at a tokenizer's seams.
class SeamCutter final : public Cutter {
 public:
  explicit SeamCutter(const Tokenizer& tokenizer) : seams_(tokenizer) {}

  std::optional<size_t> find(std::string_view text, size_t from, size_t to) override {
    return seams_.find(text, from, to);
  }
  size_t context() const override { return seams_.context(); }

 private:
  SeamFinder seams_;
};

}  // namespace tokmill
