#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lib/tokenizer/pretokenize/automata/char_kinds.hpp"

namespace tokmill {

/// What a way of splitting does with one character.
enum class Mark : uint8_t { kContinues, kStarts, kIsDropped };
constexpr Mark kAllMarks[] = {Mark::kContinues, Mark::kStarts, Mark::kIsDropped};

/// A way of splitting text, as the automaton that checks the result. It reads characters with a
/// mark on each, and for any text accepts exactly one marking.
///
/// It has as few states and kinds as can be, in a fixed order. So two of them are equal exactly if
/// they split every text alike, however they were spelled. docs/splitting.md has the argument.
class Splitting {
 public:
  using State = uint32_t;
  static constexpr State kRejected = 0;  ///< From any other, some text is accepted.
  static constexpr State kStart = 1;

  /// An automaton of that sort which may have several moves to choose from.
  struct Guesser {
    using Guess = uint64_t;
    using Add = std::function<void(Mark, Guess)>;

    CharKinds kinds;
    std::vector<Guess> starts;
    std::function<void(Guess, uint32_t kind, const Add&)> for_each_move;
    std::function<bool(Guess)> accepts;
  };

  /// Nothing if it would be too large.
  static std::optional<Splitting> of(const Guesser& guesser);

  /// This, and then `later` on each piece. Nothing if it would be too large.
  std::optional<Splitting> then(const Splitting& later) const;

  const CharKinds& kinds() const { return kinds_; }
  uint32_t size() const { return uint32_t(accepts_.size()); }
  State next(State state, uint32_t kind, Mark mark) const {
    return next_[(state * kinds_.size() + kind) * std::size(kAllMarks) + size_t(mark)];
  }
  bool accepts(State state) const { return accepts_[state]; }

  bool operator==(const Splitting&) const = default;

 private:
  std::vector<uint32_t> label_equal_states() const;
  std::vector<uint32_t> label_equal_kinds(std::span<const uint32_t> state_labels) const;
  Splitting minimized() const;

  CharKinds kinds_;
  std::vector<State> next_;
  std::vector<bool> accepts_;
};

}  // namespace tokmill
