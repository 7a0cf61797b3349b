#pragma once

#include <optional>
#include <vector>

#include "lib/tokenizer/pretokenize/automata/char_kinds.hpp"
#include "lib/tokenizer/pretokenize/automata/regex_program.hpp"

namespace tokmill {

/// All that a RegexProgram can want to know about the text around a place.
///
/// The *outlook* is which of its kRead instructions would lead to a match from there. That follows
/// from the next character and the outlook after it, so there are only so many, however far the
/// regex looks ahead. The *hindsight* is which of its look-behinds hold.
class Outlooks {
 public:
  static constexpr uint32_t kAtEnd = 0;    ///< The outlook where the text ends, and only there.
  static constexpr uint32_t kAtStart = 0;  ///< The hindsight where it starts.

  struct View {
    uint32_t hindsight;
    uint32_t outlook;
  };

  /// Nothing if there are too many.
  static std::optional<Outlooks> of(RegexProgram program);

  const RegexProgram& program() const { return program_; }
  const CharKinds& kinds() const { return kinds_; }
  uint32_t size() const { return uint32_t(matches_.size()); }

  uint32_t hindsight_after(uint32_t kind) const { return hindsight_after_[kind]; }
  /// The outlooks after a character that give this outlook before it.
  const std::vector<uint32_t>& outlooks_after(uint32_t outlook, uint32_t kind) const {
    return outlooks_after_[outlook * kinds_.size() + kind];
  }

  /// Where the program next reads or ends, from this place on. It is kFailed unless that leads to a
  /// match.
  RegexProgram::Place follow(RegexProgram::Place place, View view) const {
    return matches_[view.outlook][view.hindsight][place];
  }

 private:
  using Flags = std::vector<int8_t>;
  using Places = std::vector<RegexProgram::Place>;

  explicit Outlooks(RegexProgram program) : program_(std::move(program)) {}

  bool find_kinds();
  void find_hindsights();
  bool find_outlooks();
  Flags outlook_before(uint32_t kind, uint32_t outlook) const;
  Places follow_all(const Flags& hindsight, const Flags& outlook) const;

  RegexProgram program_;
  CharKinds kinds_;
  std::vector<Flags> in_sets_;     // By kind, then by set.
  std::vector<Flags> hindsights_;  // Each by set.
  std::vector<uint32_t> hindsight_after_;
  std::vector<std::vector<Places>> matches_;  // By outlook, hindsight and place: follow().
  std::vector<std::vector<uint32_t>> outlooks_after_;
};

}  // namespace tokmill
