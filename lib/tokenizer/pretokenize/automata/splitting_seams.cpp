#include "lib/tokenizer/pretokenize/automata/splitting_seams.hpp"

#include <set>

namespace tokmill {
namespace {

using State = Splitting::State;

/// Tells whether all that is accepted from one state is accepted from another.
class Inclusions {
 public:
  explicit Inclusions(const Splitting& splitting)
      : splitting_(splitting), known_(size_t{splitting.size()} * splitting.size()) {}

  bool holds(State from, State also_from) {
    if (known({from, also_from}) == kUnknown) search({from, also_from});
    return known({from, also_from}) == kHolds;
  }

 private:
  using Pair = std::pair<State, State>;
  enum Verdict : uint8_t { kUnknown, kHolds, kFails };

  Verdict& known(Pair pair) { return known_[size_t{pair.first} * splitting_.size() + pair.second]; }

  /// Supposes that it holds for each pair that the same input leads to, until one shows otherwise.
  void search(Pair start) {
    std::vector<Pair> supposed{start};
    known(start) = kHolds;
    for (size_t i = 0; i < supposed.size(); ++i) {
      const Pair pair = supposed[i];
      if (suppose_successors(pair, supposed)) continue;
      for (const Pair& each : supposed) known(each) = kUnknown;
      known(pair) = kFails;
      known(start) = kFails;
      return;
    }
  }

  bool suppose_successors(Pair pair, std::vector<Pair>& supposed) {
    if (splitting_.accepts(pair.first) && !splitting_.accepts(pair.second)) return false;
    for (uint32_t kind = 0; kind < splitting_.kinds().size(); ++kind) {
      for (const Mark mark : kAllMarks) {
        const Pair next{splitting_.next(pair.first, kind, mark),
                        splitting_.next(pair.second, kind, mark)};
        if (next.first == Splitting::kRejected || next.first == next.second) continue;
        if (next.second == Splitting::kRejected || known(next) == kFails) return false;
        if (known(next) == kUnknown) supposed.push_back(next);
        known(next) = kHolds;
      }
    }
    return true;
  }

  const Splitting& splitting_;
  std::vector<Verdict> known_;
};

std::set<State> states_after(const Splitting& splitting, uint32_t kind) {
  std::set<State> states;
  for (State state = 0; state < splitting.size(); ++state) {
    for (const Mark mark : kAllMarks) states.insert(splitting.next(state, kind, mark));
  }
  return states;
}

/// A cut changes nothing if the left side's marking is accepted by itself, and the right side's is
/// accepted from the start.
SeamMarks judge(const Splitting& splitting, const std::set<State>& after_left, uint32_t right,
                Inclusions& inclusions) {
  SeamMarks marks = 0;
  for (const State state : after_left) {
    for (const Mark mark : kAllMarks) {
      const State together = splitting.next(state, right, mark);
      if (together == Splitting::kRejected) continue;
      const Mark first_mark = mark == Mark::kContinues ? Mark::kStarts : mark;
      const State apart = splitting.next(Splitting::kStart, right, first_mark);
      if (!splitting.accepts(state) || !inclusions.holds(together, apart)) return 0;
      marks |= bit_of(mark);
    }
  }
  return marks;
}

}  // namespace

std::vector<SeamMarks> find_seams(const Splitting& splitting) {
  Inclusions inclusions(splitting);
  std::vector<SeamMarks> seams;
  for (uint32_t left = 0; left < splitting.kinds().size(); ++left) {
    const std::set<State> after_left = states_after(splitting, left);
    for (uint32_t right = 0; right < splitting.kinds().size(); ++right)
      seams.push_back(judge(splitting, after_left, right, inclusions));
  }
  return seams;
}

}  // namespace tokmill
