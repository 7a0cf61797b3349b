#pragma once

#include <string_view>

#include "formats/tokenizer/spec.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {

/// Moves through a regex, and reads its characters, escapes and classes. Any method throws an Error
/// for what is malformed or not supported.
class RegexReader {
 protected:
  /// A dot, a class, an escape or a plain character.
  struct Atom {
    enum Kind { kLiteral, kBrackets, kNegatedBrackets, kNamedClass };

    Kind kind;
    unicode::Ranges set;  ///< Case is not yet ignored for a kLiteral.
  };

  explicit RegexReader(const spec::Pattern& pattern)
      : rest_(pattern.text), rust_(pattern.syntax == spec::Pattern::Syntax::kRust) {}

  /// Passes over `text`, if it comes next.
  bool eat(std::string_view text);
  /// Passes over `end` too.
  std::string_view take_until(char end);
  Atom read_atom();
  unicode::Ranges word_class(bool in_class) const;

  std::string_view rest_;
  bool rust_;
  bool caseless_ = false;

 private:
  char32_t next();
  /// Reads up to and including the closing bracket.
  unicode::Ranges bracket_class(int depth);
  /// A character or an escape.
  unicode::Ranges item(bool in_class);
  /// The set or its complement. Rust's engine folds case before each negation.
  unicode::Ranges negated_if(bool is_negated, const unicode::Ranges& set) const;
  unicode::Ranges property(bool in_class, bool is_negated);
  char32_t hexadecimal(size_t length);
};

}  // namespace tokmill
