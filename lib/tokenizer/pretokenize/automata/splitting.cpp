#include "lib/tokenizer/pretokenize/automata/splitting.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "lib/tokenizer/pretokenize/automata/numbering.hpp"

namespace tokmill {

/// Each state is the set of guesses that are still possible.
std::optional<Splitting> Splitting::of(const Guesser& guesser) {
  using Guesses = std::vector<Guesser::Guess>;
  constexpr uint32_t kMostStates = 1024;
  constexpr size_t kMostMoves = size_t{4} << 20;
  if (guesser.kinds.size() > CharKinds::kMost) return std::nullopt;

  std::array<Guesses, std::size(kAllMarks)> by_mark;
  size_t moves = 0;
  const Guesser::Add add = [&](Mark mark, Guesser::Guess guess) {
    by_mark[size_t(mark)].push_back(guess);
    ++moves;
  };
  Splitting whole;
  whole.kinds_ = guesser.kinds;
  Numbering<Guesses> states;
  states.number({});
  states.number(guesser.starts);
  for (State state = 0; state < states.size(); ++state) {
    if (state == kMostStates || moves > kMostMoves) return std::nullopt;
    whole.accepts_.push_back(std::ranges::any_of(states[state], std::cref(guesser.accepts)));
    for (uint32_t kind = 0; kind < guesser.kinds.size(); ++kind) {
      for (const Guesser::Guess guess : states[state]) guesser.for_each_move(guess, kind, add);
      for (Guesses& guesses : by_mark) {
        std::sort(guesses.begin(), guesses.end());
        guesses.erase(std::unique(guesses.begin(), guesses.end()), guesses.end());
        whole.next_.push_back(states.number(guesses));
        guesses.clear();
      }
    }
  }
  return whole.minimized();
}

/// Runs both side by side. The later one starts anew at each piece, which it must have accepted.
std::optional<Splitting> Splitting::then(const Splitting& later) const {
  const auto both = [](State outer, State inner) { return uint64_t{outer} << 32 | inner; };
  Guesser guesser{kinds_.refined_by(later.kinds_), {both(kStart, kStart)}};
  std::vector<std::pair<uint32_t, uint32_t>> own_kinds;
  for (const char32_t example : guesser.kinds.examples)
    own_kinds.emplace_back(kinds_.kind_of(example), later.kinds_.kind_of(example));

  guesser.for_each_move = [&](uint64_t guess, uint32_t kind, const Guesser::Add& add) {
    const auto [outer_kind, inner_kind] = own_kinds[kind];
    for (const Mark outer_mark : kAllMarks) {
      const State outer = next(State(guess >> 32), outer_kind, outer_mark);
      const bool ends_piece = outer_mark != Mark::kContinues;
      if (outer == kRejected || (ends_piece && !later.accepts(State(guess)))) continue;
      if (outer_mark == Mark::kIsDropped) {
        add(outer_mark, both(outer, kStart));
        continue;
      }
      for (const Mark mark : kAllMarks) {
        const State inner = later.next(ends_piece ? kStart : State(guess), inner_kind, mark);
        if (inner != kRejected) add(mark, both(outer, inner));
      }
    }
  };
  guesser.accepts = [&](uint64_t guess) {
    return accepts(State(guess >> 32)) && later.accepts(State(guess));
  };
  return of(guesser);
}

/// Moore's algorithm: states keep one label until their moves lead to different labels.
std::vector<uint32_t> Splitting::label_equal_states() const {
  const size_t moves = next_.size() / size();
  std::vector<uint32_t> labels(accepts_.begin(), accepts_.end());
  std::vector<uint32_t> signature;
  for (uint32_t count = 0;;) {
    Numbering<std::vector<uint32_t>> signatures;
    std::vector<uint32_t> finer;
    for (State state = 0; state < size(); ++state) {
      signature.assign(1, labels[state]);
      for (const State to : std::span(next_).subspan(state * moves, moves))
        signature.push_back(labels[to]);
      finer.push_back(signatures.number(signature));
    }
    if (signatures.size() == count) return finer;
    count = signatures.size();
    labels = std::move(finer);
  }
}

std::vector<uint32_t> Splitting::label_equal_kinds(std::span<const uint32_t> state_labels) const {
  Numbering<std::vector<uint32_t>> columns;
  std::vector<uint32_t> labels;
  for (uint32_t kind = 0; kind < kinds_.size(); ++kind) {
    std::vector<uint32_t> column;
    for (State state = 0; state < size(); ++state) {
      for (const Mark mark : kAllMarks) column.push_back(state_labels[next(state, kind, mark)]);
    }
    labels.push_back(columns.number(column));
  }
  return labels;
}

Splitting Splitting::minimized() const {
  const std::vector<uint32_t> labels = label_equal_states();
  assert(labels[kStart] != labels[kRejected] && "the empty text is accepted");
  std::vector<State> examples(size());
  for (State state = 0; state < size(); ++state) examples[labels[state]] = state;

  Splitting least;
  least.kinds_ = kinds_.joined(label_equal_kinds(labels));
  Numbering<uint32_t> states;
  states.number(labels[kRejected]);
  states.number(labels[kStart]);
  for (State state = 0; state < states.size(); ++state) {
    const State example = examples[states[state]];
    least.accepts_.push_back(accepts(example));
    for (const char32_t c : least.kinds_.examples) {
      const uint32_t kind = kinds_.kind_of(c);
      for (const Mark mark : kAllMarks)
        least.next_.push_back(states.number(labels[next(example, kind, mark)]));
    }
  }
  return least;
}

}  // namespace tokmill
