#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/unicode/sets.hpp"

namespace tokmill {

/// A division of all characters into the *kinds* that an automaton tells apart. Kinds are numbered
/// in the order of their lowest characters, so equal divisions compare equal.
struct CharKinds {
  struct Run {
    char32_t first;
    uint32_t kind;

    bool operator==(const Run&) const = default;
  };

  /// Automata with more are not worth building.
  static constexpr uint32_t kMost = 120;

  /// The members of the set, and the rest.
  static CharKinds of(const unicode::Ranges& set);

  /// Tells apart all that either does.
  CharKinds refined_by(const CharKinds& other) const;
  /// Joins the kinds that have the same label.
  CharKinds joined(std::span<const uint32_t> labels) const;

  uint32_t size() const { return uint32_t(examples.size()); }
  uint32_t kind_of(char32_t c) const;
  bool operator==(const CharKinds&) const = default;

  std::vector<Run> runs{{0, 0}};          ///< Each ends where the next begins.
  std::vector<char32_t> examples{U'\0'};  ///< Each kind's lowest character.
};

}  // namespace tokmill
