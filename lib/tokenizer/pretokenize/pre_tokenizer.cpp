#include "lib/pretokenize/pre_tokenizer.hpp"

#include <functional>

#include "formats/base/error.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "lib/pretokenize/steps.hpp"

namespace tokmill {
namespace {

using Syntax = spec::Pattern::Syntax;

/// The regex of a step that makes a piece of each match. Where the matches cover every text, it
/// is all one whether the gaps between them are kept.
const spec::Pattern* isolating_regex(const spec::PreTokenizer& step, bool matches_cover_all) {
  const auto* split = std::get_if<spec::Split>(&step);
  if (split == nullptr) return nullptr;
  const bool drops_gaps = split->delimiters == spec::Delimiters::kRemoved && split->invert;
  const bool isolates = split->delimiters == spec::Delimiters::kIsolated;
  const auto* pattern = std::get_if<spec::Pattern>(&split->matcher);
  const bool is_regex = pattern != nullptr && pattern->syntax != Syntax::kLiteral;
  return is_regex && (isolates || (drops_gaps && matches_cover_all)) ? pattern : nullptr;
}

struct Recognised {
  KnownPattern pattern;
  size_t steps = 1;
};

/// The known pattern that the first steps spell, if any.
std::optional<Recognised> recognise(std::span<const spec::PreTokenizer> steps) {
  if (const spec::Pattern* regex = isolating_regex(steps[0], true)) {
    if (regex->text == patterns::kGpt2) return {{KnownPattern::kGpt2}};
    if (regex->text == patterns::kLlama3) return {{KnownPattern::kLlama3}};
    if (regex->text == patterns::kQwen2) return {{KnownPattern::kQwen2}};
    if (regex->text == patterns::kO200k) return {{KnownPattern::kO200k}};
    if (regex->text == patterns::kTekken) return {{KnownPattern::kTekken}};
    // Oniguruma reads `$` and `{1,3}+` in these two otherwise.
    if (regex->syntax == Syntax::kRust) {
      if (regex->text == patterns::kR50k) return {{KnownPattern::kGpt2}};
      if (regex->text == patterns::kCl100k) return {{KnownPattern::kCl100k}};
    }
  }
  constexpr size_t kSplits = std::size(patterns::kDeepSeek3);
  for (size_t i = 0; i < kSplits; ++i) {
    const spec::Pattern* regex = i < steps.size() ? isolating_regex(steps[i], false) : nullptr;
    if (regex == nullptr || regex->text != patterns::kDeepSeek3[i]) return std::nullopt;
  }
  return {{KnownPattern::kDeepSeek3, kSplits}};
}

}  // namespace

PreTokenizer::PreTokenizer(std::span<const spec::PreTokenizer> steps, const Kernel& kernel) {
  while (!steps.empty()) {
    const std::optional<Recognised> known = recognise(steps);
    last_scan_ = known ? kernel.scanner(known->pattern) : nullptr;
    steps_.push_back(known ? make_step(last_scan_)
                           : std::visit([](auto& kind) { return make_step(kind); }, steps[0]));
    const auto* marking = std::get_if<spec::MarkSpaces>(steps.data());
    reads_origins_ |= marking != nullptr && marking->prefix == spec::Prefix::kFirst;
    steps = steps.subspan(known ? known->steps : 1);
  }
}

bool PreTokenizer::backtracks() const {
  return std::any_of(steps_.begin(), steps_.end(), std::mem_fn(&PreTokenizerStep::backtracks));
}

void PreTokenizer::apply(Text text, Start start, size_t steps, Pieces& out,
                         SplitScratch& scratch) const {
  out.text = text;
  out.start = start;
  out.spans.clear();
  if (!text.bytes.empty()) out.spans.push_back({0, uint32_t(text.bytes.size())});
  size_t spare = 0;
  for (size_t i = 0; i < steps && !out.spans.empty(); ++i) {
    TextBuffer& room = scratch.buffers[spare];
    scratch.spans.clear();
    steps_[i]->apply(out, scratch.spans, room);
    out.spans.swap(scratch.spans);
    if (out.text.bytes.data() == room.bytes.data()) spare ^= 1;
    if (out.text.bytes.size() > UINT32_MAX) throw Error("a text grows past 4 GiB when split");
  }
}

std::optional<SplitSeam> PreTokenizer::carry(Seam seam) const {
  SplitSeam carried{seam};
  for (const auto& step : steps_) {
    if (carried.state != SplitSeam::kDropped && !step->carry(carried)) return std::nullopt;
  }
  return carried;
}

}  // namespace tokmill
