#pragma once

#include <optional>
#include <string>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/regex_tree.hpp"

namespace tokmill {

/// A tokenizer's regex in a spelling that RE2 and Oniguruma read alike. Every class is written out
/// as ranges, so that neither engine's own Unicode version matters.
struct Translation {
  std::string pattern;
  /// It uses look-around, atomic groups or the like, which RE2 lacks.
  bool needs_backtracking = false;
  /// Every character that a match can hold. Unset if matches also depend on their surroundings.
  std::optional<unicode::Ranges> alphabet;
  /// Its meaning. Unset if it needs an engine, as back references do.
  std::optional<RegexTree> tree;
};

/// Throws an Error for a malformed pattern or an unknown Unicode property.
Translation translate(const spec::Pattern& pattern);

}  // namespace tokmill
