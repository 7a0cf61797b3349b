#include "lib/tokenizer/pretokenize/automata/regex_program.hpp"

#include <algorithm>

namespace tokmill {
namespace {

using Place = RegexProgram::Place;
using Instruction = RegexProgram::Instruction;

/// Where matching goes on. Within an atomic group, choices are made as if the regex ended with the
/// group, so each part is compiled a second time, as the `trial`. Elsewhere the two are one.
struct Onward {
  Place real;
  Place trial;

  static Onward both(Place place) { return {place, place}; }
  bool is_one() const { return real == trial; }
};

/// Works from the end of the regex to its start, so that what comes after a part is always known.
class ProgramWriter {
 public:
  std::optional<RegexProgram> run(const RegexTree& tree) {
    program_.entry = write(tree, Onward::both(RegexProgram::kMatched)).real;
    if (has_failed_) return std::nullopt;
    return std::move(program_);
  }

 private:
  Onward write(const RegexTree& tree, Onward next) {
    // Nested atomic groups multiply the work, even where they write nothing.
    constexpr size_t kMostVisits = 16384;
    ++visits_;
    has_failed_ |= visits_ > kMostVisits;
    if (has_failed_) return next;
    switch (tree.kind) {
      case RegexTree::kCharacter:
        return add(Instruction::kRead, number_of(tree.set), next, kFailure);
      case RegexTree::kSequence: return write_sequence(tree.parts, next);
      case RegexTree::kChoice: return write_choice(tree.parts, next);
      case RegexTree::kRepeat: return write_repeat(tree.parts[0], tree.counts, next);
      case RegexTree::kAtomic: return write_atomic(tree.parts[0], next);
      case RegexTree::kAhead: return look_ahead(tree.parts[0], next, kFailure);
      case RegexTree::kNotAhead: return look_ahead(tree.parts[0], kFailure, next);
      case RegexTree::kBehind: return look_behind(tree.parts[0], next, kFailure);
      case RegexTree::kNotBehind: break;
    }
    return look_behind(tree.parts[0], kFailure, next);
  }

  Onward write_sequence(std::span<const RegexTree> parts, Onward next) {
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) next = write(*part, next);
    return next;
  }

  Onward write_choice(std::span<const RegexTree> parts, Onward next) {
    Onward rest = write(parts.back(), next);
    for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part)
      rest = prefer(write(*part, next), rest);
    return rest;
  }

  Onward write_repeat(const RegexTree& part, RegexTree::Counts counts, Onward next) {
    const auto once_more_or_not = [&](Onward after_it) {
      const Onward more = write(part, after_it);
      return counts.is_lazy ? prefer(next, more) : prefer(more, next);
    };
    Onward start = next;
    if (counts.most == RegexTree::kUnbounded) {
      // The loop leads back to its head, which can be filled in only afterwards.
      start = add(Instruction::kEnd, 0, next, next);
      const Onward head = once_more_or_not(start);
      program_.instructions[start.real] = program_.instructions[head.real];
      program_.instructions[start.trial] = program_.instructions[head.trial];
    } else {
      for (uint32_t i = counts.least; i < counts.most && !has_failed_; ++i)
        start = once_more_or_not(start);
    }
    for (uint32_t i = 0; i < counts.least && !has_failed_; ++i) start = write(part, start);
    return start;
  }

  Onward write_atomic(const RegexTree& part, Onward next) {
    const Place real = write(part, {next.real, RegexProgram::kMatched}).real;
    if (next.is_one()) return Onward::both(real);
    return {real, write(part, {next.trial, RegexProgram::kMatched}).real};
  }

  Onward look_ahead(const RegexTree& part, Onward then, Onward otherwise) {
    const Place test = write(part, Onward::both(RegexProgram::kMatched)).real;
    return add(Instruction::kIfAhead, test, then, otherwise);
  }

  Onward look_behind(const RegexTree& part, Onward then, Onward otherwise) {
    has_failed_ |= part.kind != RegexTree::kCharacter;
    return add(Instruction::kIfBehind, number_of(part.set), then, otherwise);
  }

  Onward prefer(Onward first, Onward second) {
    return add(Instruction::kIfAhead, first.trial, first, second);
  }

  Onward add(Instruction::Kind kind, uint32_t operand, Onward then, Onward otherwise) {
    const Place real = append({kind, operand, then.real, otherwise.real});
    if (then.is_one() && otherwise.is_one()) return Onward::both(real);
    return {real, append({kind, operand, then.trial, otherwise.trial})};
  }

  Place append(Instruction instruction) {
    constexpr size_t kMostInstructions = 1024;
    program_.instructions.push_back(instruction);
    has_failed_ |= program_.instructions.size() > kMostInstructions;
    return Place(program_.instructions.size() - 1);
  }

  uint32_t number_of(const unicode::Ranges& set) {
    std::vector<unicode::Ranges>& sets = program_.sets;
    const auto number = size_t(std::find(sets.begin(), sets.end(), set) - sets.begin());
    if (number == sets.size()) sets.push_back(set);
    return uint32_t(number);
  }

  static constexpr Onward kFailure{RegexProgram::kFailed, RegexProgram::kFailed};

  RegexProgram program_;
  size_t visits_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::optional<RegexProgram> RegexProgram::compile(const RegexTree& tree) {
  return ProgramWriter().run(tree);
}

}  // namespace tokmill
