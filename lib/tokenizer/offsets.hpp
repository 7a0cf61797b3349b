#pragma once

#include <algorithm>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/text.hpp"

namespace tokmill {

/// A token's characters in its text.
struct Offsets {
  Span span;
  Span if_first;  ///< The same, should the token start a sequence, where less is trimmed.

  bool operator==(const Offsets&) const = default;
};

/// How many characters of whitespace a token has at each end.
struct OuterSpaces {
  uint32_t leading = 0;
  uint32_t trailing = 0;

  static OuterSpaces of(std::string_view token);
};

/// The characters of the document that some bytes of a text came from.
inline Span origin_of(Text text, Span bytes) {
  const auto last = uint32_t(text.bytes.size() - 1);
  return {text.origins[std::min(bytes.begin, last)].begin,
          text.origins[std::min(bytes.end - 1, last)].end};
}

/// Leaves a token's outer spaces out of its span, as byte-level post-processors can.
inline Offsets trimmed(Span span, OuterSpaces spaces, const spec::Template& rules, Start start) {
  const bool too_short = span.end < spaces.trailing && start == Start::kDocument;
  const auto without = [&](uint32_t front) {
    const uint32_t begin = std::min(span.begin + front, span.end);
    const uint32_t back = too_short ? 0 : std::min(spaces.trailing, span.end - begin);
    return Span{begin, span.end - back};
  };
  const bool keeps_space = rules.keeps_first_space && spaces.leading == 1;
  const Span if_first = without(keeps_space ? 0 : spaces.leading);
  const bool is_first = span.begin == 0 && start == Start::kDocument;
  return {is_first ? if_first : without(spaces.leading), if_first};
}

/// The offsets of a token with this text and span, trimmed if the rules say so.
inline Offsets offsets_of(Span span, std::string_view token, const spec::Template& rules,
                          Start start) {
  if (!rules.trim_offsets) return {span, span};
  return trimmed(span, OuterSpaces::of(token), rules, start);
}

}  // namespace tokmill
