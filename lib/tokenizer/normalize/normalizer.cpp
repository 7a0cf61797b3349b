#include "lib/normalize/normalizer.hpp"

#include <functional>

#include "formats/base/error.hpp"
#include "lib/normalize/steps.hpp"

namespace tokmill {

Normalizer::Normalizer(const std::vector<spec::Normalizer>& steps) {
  for (const spec::Normalizer& step : steps) {
    steps_.push_back(std::visit([](const auto& kind) { return make_step(kind); }, step));
  }
}

bool Normalizer::backtracks() const {
  return std::any_of(steps_.begin(), steps_.end(), std::mem_fn(&NormalizerStep::backtracks));
}

Text Normalizer::apply(Text text, Start start, Scratch& scratch) const {
  size_t spare = 0;
  for (const auto& step : steps_) {
    if (text.bytes.empty()) break;
    TextBuffer& room = scratch.buffers[spare];
    text = step->apply(text, start, room);
    if (text.bytes.data() == room.bytes.data()) spare ^= 1;
    if (text.bytes.size() > UINT32_MAX) throw Error("a text grows past 4 GiB when normalized");
  }
  return text;
}

std::vector<Seam> Normalizer::carry(Seam seam) const {
  constexpr size_t kMostAlternatives = 64;
  std::vector<Seam> seams{seam};
  std::vector<Seam> next;
  for (const auto& step : steps_) {
    next.clear();
    for (const Seam before : seams) {
      if (!step->carry(before, next) || next.size() > kMostAlternatives) return {};
    }
    for (Seam& after : next) after.ascii_follows = false;  // The step may have changed that.
    seams.swap(next);
  }
  return seams;
}

}  // namespace tokmill
