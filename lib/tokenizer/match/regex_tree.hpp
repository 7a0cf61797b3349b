#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/unicode/sets.hpp"

namespace tokmill {

/// What a regex means, free of any engine's spelling.
struct RegexTree {
  enum Kind {
    kCharacter,  ///< One of `set`.
    kSequence,
    kChoice,  ///< The first of its parts that lets the whole regex match.
    // The rest have one part.
    kRepeat,
    kAtomic,  ///< Never gives back what its part has matched.
    kAhead,
    kNotAhead,
    kBehind,
    kNotBehind,
  };
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  struct Counts {
    uint32_t least = 0;
    uint32_t most = kUnbounded;
    bool is_lazy = false;
  };

  static RegexTree character(unicode::Ranges set);
  static RegexTree around(Kind kind, RegexTree part);
  /// Ahead or behind, at one character.
  static RegexTree look(Kind kind, unicode::Ranges set);
  static RegexTree pair(Kind kind, RegexTree first, RegexTree second);

  bool may_be_empty() const;

  Kind kind = kSequence;
  std::vector<RegexTree> parts;
  unicode::Ranges set;
  Counts counts{};  ///< Of a repeat.
};

/// Puts a tree together from a regex's elements, in the order that they are written.
class RegexTreeBuilder {
 public:
  RegexTreeBuilder() { open(RegexTree::kChoice); }

  void add(RegexTree element);
  /// Starts a group. One that only groups is a kChoice.
  void open(RegexTree::Kind kind);
  void next_alternative();
  void close();
  // These two wrap the last element.
  void repeat(RegexTree::Counts counts);
  void make_atomic();
  /// For what a tree cannot say, or what the engines read in ways of their own.
  void give_up() { has_given_up_ = true; }

  /// All groups must be closed.
  std::optional<RegexTree> finish();

 private:
  struct Group {
    RegexTree::Kind kind;
    RegexTree choice;
  };

  std::vector<RegexTree>& elements() { return groups_.back().choice.parts.back().parts; }
  RegexTree take_group();

  std::vector<Group> groups_;
  size_t repeats_ = 0;
  bool has_given_up_ = false;
};

}  // namespace tokmill
