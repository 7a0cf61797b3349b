#include "lib/tokenizer/pretokenize/automata/outlooks.hpp"

#include "lib/tokenizer/pretokenize/automata/numbering.hpp"

namespace tokmill {

std::optional<Outlooks> Outlooks::of(RegexProgram program) {
  Outlooks outlooks(std::move(program));
  if (!outlooks.find_kinds()) return std::nullopt;
  outlooks.find_hindsights();
  if (!outlooks.find_outlooks()) return std::nullopt;
  return outlooks;
}

bool Outlooks::find_kinds() {
  for (const unicode::Ranges& set : program_.sets) {
    kinds_ = kinds_.refined_by(CharKinds::of(set));
    if (kinds_.size() > CharKinds::kMost) return false;
  }
  for (const char32_t example : kinds_.examples) {
    Flags& in_set = in_sets_.emplace_back();
    for (const unicode::Ranges& set : program_.sets)
      in_set.push_back(int8_t(unicode::contains(set, example)));
  }
  return true;
}

void Outlooks::find_hindsights() {
  const Flags none(program_.sets.size());
  Numbering<Flags> hindsights;
  hindsights.number(none);
  for (const Flags& in_set : in_sets_) {
    Flags hindsight = none;
    for (const RegexProgram::Instruction& instruction : program_.instructions) {
      if (instruction.kind == RegexProgram::Instruction::kIfBehind)
        hindsight[instruction.operand] = in_set[instruction.operand];
    }
    hindsight_after_.push_back(hindsights.number(hindsight));
  }
  for (uint32_t i = 0; i < hindsights.size(); ++i) hindsights_.push_back(hindsights[i]);
}

/// Searches backwards from the end of a text. An outlook has a flag for each place.
bool Outlooks::find_outlooks() {
  constexpr size_t kMostViews = 2048;
  constexpr size_t kMostOutlooks = 256;
  Flags at_end(program_.instructions.size());
  at_end[RegexProgram::kFailed] = 1;  // This spare flag sets it apart from all others.
  Numbering<Flags> outlooks;
  outlooks.number(at_end);
  for (uint32_t after = 0; after < outlooks.size(); ++after) {
    if (after == kMostOutlooks || after * hindsights_.size() > kMostViews) return false;
    matches_.emplace_back();
    for (const Flags& hindsight : hindsights_)
      matches_[after].push_back(follow_all(hindsight, outlooks[after]));
    for (uint32_t kind = 0; kind < kinds_.size(); ++kind) {
      const uint32_t before = outlooks.number(outlook_before(kind, after));
      outlooks_after_.resize(size_t{outlooks.size()} * kinds_.size());
      outlooks_after_[before * kinds_.size() + kind].push_back(after);
    }
  }
  return true;
}

Outlooks::Flags Outlooks::outlook_before(uint32_t kind, uint32_t outlook) const {
  const View after{hindsight_after(kind), outlook};
  Flags before;
  before.reserve(program_.instructions.size());
  for (const RegexProgram::Instruction& instruction : program_.instructions) {
    const bool reads_it = instruction.kind == RegexProgram::Instruction::kRead &&
                          in_sets_[kind][instruction.operand] != 0;
    before.push_back(int8_t(reads_it && follow(instruction.then, after) != RegexProgram::kFailed));
  }
  return before;
}

Outlooks::Places Outlooks::follow_all(const Flags& hindsight, const Flags& outlook) const {
  using Instruction = RegexProgram::Instruction;
  constexpr RegexProgram::Place kUnknown = UINT32_MAX;
  Places results(program_.instructions.size(), kUnknown);
  const auto from = [&](const auto& self, RegexProgram::Place place) -> RegexProgram::Place {
    RegexProgram::Place& result = results[place];
    if (result != kUnknown) return result;
    const auto [kind, operand, then, otherwise] = program_.instructions[place];
    if (kind == Instruction::kIfAhead) {
      result = self(self, self(self, operand) != RegexProgram::kFailed ? then : otherwise);
    } else if (kind == Instruction::kIfBehind) {
      result = self(self, hindsight[operand] != 0 ? then : otherwise);
    } else {
      result = kind == Instruction::kEnd || outlook[place] != 0 ? place : RegexProgram::kFailed;
    }
    return result;
  };
  for (RegexProgram::Place place = 0; place < results.size(); ++place) from(from, place);
  return results;
}

}  // namespace tokmill
