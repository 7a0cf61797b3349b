#include "lib/tokenizer/pretokenize/split_plan.hpp"

#include "lib/tokenizer/pretokenize/automata/regex_splitting.hpp"
#include "lib/tokenizer/pretokenize/known_patterns.hpp"

namespace tokmill {
namespace {

bool has_regex(const spec::Split& split) {
  const auto* pattern = std::get_if<spec::Pattern>(&split.matcher);
  return pattern != nullptr && pattern->syntax != spec::Pattern::Syntax::kLiteral;
}

std::vector<spec::Split> leading_splits(std::span<const spec::PreTokenizer> steps) {
  std::vector<spec::Split> splits;
  for (const spec::PreTokenizer& step : steps) {
    if (!std::holds_alternative<spec::Split>(step)) break;
    splits.push_back(std::get<spec::Split>(step));
  }
  return splits;
}

/// The regex (?<=left)(?=right)|..., whose matches are empty.
std::optional<Splitting> splitting_between(std::vector<Neighbours> cuts) {
  if (cuts.empty()) return std::nullopt;
  RegexTree choice{RegexTree::kChoice};
  for (Neighbours& cut : cuts) {
    choice.parts.push_back(RegexTree::pair(
        RegexTree::kSequence, RegexTree::look(RegexTree::kBehind, std::move(cut.left)),
        RegexTree::look(RegexTree::kAhead, std::move(cut.right))));
  }
  return splitting_at(choice);
}

class Planner {
 public:
  Planner(std::span<const spec::PreTokenizer> steps, const FindFreeCuts& find_free_cuts)
      : steps_(steps), find_free_cuts_(find_free_cuts) {}

  std::vector<PlannedStep> run() {
    // An automaton takes milliseconds to build, so a file with endless steps gets none.
    constexpr size_t kMostSteps = 16;
    if (steps_.size() > kMostSteps) return {steps_.begin(), steps_.end()};
    while (!steps_.empty()) {
      Taken taken = plan_splits().value_or(Taken{1, steps_[0]});
      plan_.push_back(std::move(taken.step));
      steps_ = steps_.subspan(taken.count);
    }
    const bool ends_plainly =
        plan_.empty() || std::holds_alternative<spec::PreTokenizer>(plan_.back());
    if (auto table = ends_plainly ? table_with_free_cuts(nullptr) : std::nullopt) {
      table->has_pattern = false;
      plan_.emplace_back(std::move(*table));
    }
    return std::move(plan_);
  }

 private:
  /// One step in the place of the next `count`.
  struct Taken {
    size_t count;
    PlannedStep step;
  };

  /// Takes as many of the next splits together as it can, if any.
  std::optional<Taken> plan_splits() const {
    const std::vector<spec::Split> splits = leading_splits(steps_);
    if (std::ranges::none_of(splits, has_regex)) return std::nullopt;
    if (const auto known = known_by_spelling(splits)) return Taken{splits.size(), *known};
    for (std::vector<Splitting> stages = splittings_of(splits); !stages.empty();
         stages.pop_back()) {
      const size_t count = stages.size();
      if (const auto known = known_by_meaning(stages.back())) return Taken{count, *known};
      std::optional<SplitTable> table;
      if (count == steps_.size()) table = table_with_free_cuts(&stages.back());
      if (!table) table = SplitTable::of(stages.back());
      if (table) return Taken{count, std::move(*table)};
    }
    return std::nullopt;
  }

  std::optional<SplitTable> table_with_free_cuts(const Splitting* first) const {
    std::optional<Splitting> all = splitting_between(find_free_cuts_());
    if (all && first != nullptr) all = first->then(*all);
    return all ? SplitTable::of(*all) : std::nullopt;
  }

  std::span<const spec::PreTokenizer> steps_;  // Those that are left.
  const FindFreeCuts& find_free_cuts_;
  std::vector<PlannedStep> plan_;
};

}  // namespace

std::vector<PlannedStep> plan_steps(std::span<const spec::PreTokenizer> steps,
                                    const FindFreeCuts& find_free_cuts) {
  return Planner(steps, find_free_cuts).run();
}

}  // namespace tokmill
