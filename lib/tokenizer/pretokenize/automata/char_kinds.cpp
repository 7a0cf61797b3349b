#include "lib/tokenizer/pretokenize/automata/char_kinds.hpp"

#include <algorithm>

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/pretokenize/automata/numbering.hpp"

namespace tokmill {
namespace {

/// `starts` are sorted, and `label_of` can change only at them.
template <typename LabelOf>
CharKinds divide(std::span<const char32_t> starts, LabelOf label_of) {
  CharKinds kinds{{}, {}};
  Numbering<uint64_t> labels;
  for (const char32_t first : starts) {
    if (first == utf8::kCodePoints) break;
    const uint32_t kind = labels.number(label_of(first));
    if (kind == kinds.size()) kinds.examples.push_back(first);
    if (kinds.runs.empty() || kinds.runs.back().kind != kind) kinds.runs.push_back({first, kind});
  }
  return kinds;
}

std::vector<char32_t> starts_of(const CharKinds& kinds) {
  std::vector<char32_t> starts;
  starts.reserve(kinds.runs.size());
  for (const CharKinds::Run run : kinds.runs) starts.push_back(run.first);
  return starts;
}

}  // namespace

CharKinds CharKinds::of(const unicode::Ranges& set) {
  std::vector<char32_t> starts{0};
  for (const auto [first, last] : set) starts.insert(starts.end(), {first, last + 1});
  return divide(starts, [&](char32_t c) { return unicode::contains(set, c); });
}

CharKinds CharKinds::refined_by(const CharKinds& other) const {
  std::vector<char32_t> starts;
  std::ranges::merge(starts_of(*this), starts_of(other), std::back_inserter(starts));
  return divide(starts, [&](char32_t c) { return uint64_t{kind_of(c)} << 32 | other.kind_of(c); });
}

CharKinds CharKinds::joined(std::span<const uint32_t> labels) const {
  return divide(starts_of(*this), [&](char32_t c) { return labels[kind_of(c)]; });
}

uint32_t CharKinds::kind_of(char32_t c) const {
  const auto next =
      std::partition_point(runs.begin(), runs.end(), [c](Run run) { return run.first <= c; });
  return next[-1].kind;
}

}  // namespace tokmill
