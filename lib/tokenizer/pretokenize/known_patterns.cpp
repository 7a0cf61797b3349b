#include "lib/tokenizer/pretokenize/known_patterns.hpp"

#include "formats/tokenizer/patterns.hpp"
#include "lib/tokenizer/pretokenize/automata/regex_splitting.hpp"

namespace tokmill {
namespace {

struct Spelling {
  KnownPattern pattern;
  /// Both syntaxes read it alike, unless it has `$` or `{1,3}+`.
  bool is_only_for_rust;
  std::span<const std::string_view> regexes;
};

constexpr Spelling kSpellings[] = {
    {KnownPattern::kGpt2, false, {&patterns::kGpt2, 1}},
    {KnownPattern::kQwen2, false, {&patterns::kQwen2, 1}},
    {KnownPattern::kLlama3, false, {&patterns::kLlama3, 1}},
    {KnownPattern::kO200k, false, {&patterns::kO200k, 1}},
    {KnownPattern::kTekken, false, {&patterns::kTekken, 1}},
    {KnownPattern::kDeepSeek3, false, patterns::kDeepSeek3},
    {KnownPattern::kCl100k, true, {&patterns::kCl100k, 1}},
    {KnownPattern::kGpt2, true, {&patterns::kR50k, 1}},
};

std::vector<spec::Split> splits_of(const Spelling& spelling, spec::Pattern::Syntax syntax) {
  std::vector<spec::Split> splits;
  for (const std::string_view regex : spelling.regexes)
    splits.push_back({spec::Pattern{syntax, std::string(regex)}});
  return splits;
}

/// Of each of the spellings.
std::vector<Splitting> find_meanings() {
  std::vector<Splitting> meanings;
  for (const Spelling& spelling : kSpellings) {
    std::vector<Splitting> stages =
        splittings_of(splits_of(spelling, spec::Pattern::Syntax::kRust));
    assert(stages.size() == spelling.regexes.size());
    meanings.push_back(std::move(stages.back()));
  }
  return meanings;
}

}  // namespace

std::optional<KnownPattern> known_by_spelling(std::span<const spec::Split> splits) {
  using enum spec::Pattern::Syntax;
  std::vector<spec::Split> isolating(splits.begin(), splits.end());
  // The matches of a known regex that stands alone cover every text, so there is no gap to drop.
  if (splits.size() == 1 && splits[0].invert && splits[0].delimiters == spec::Delimiters::kRemoved)
    isolating[0] = {splits[0].matcher};
  for (const Spelling& spelling : kSpellings) {
    if (isolating == splits_of(spelling, kRust)) return spelling.pattern;
    if (!spelling.is_only_for_rust && isolating == splits_of(spelling, kOniguruma))
      return spelling.pattern;
  }
  return std::nullopt;
}

std::optional<KnownPattern> known_by_meaning(const Splitting& splitting) {
  static const std::vector<Splitting> kMeanings = find_meanings();
  for (size_t i = 0; i < kMeanings.size(); ++i) {
    if (kMeanings[i] == splitting) return kSpellings[i].pattern;
  }
  return std::nullopt;
}

}  // namespace tokmill
