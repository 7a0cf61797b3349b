#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// Half-open, in bytes or in characters. Texts are shorter than 4 GiB.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool operator==(const Span&) const = default;
};

inline std::string_view slice(std::string_view text, Span span) {
  return {text.data() + span.begin, span.size()};
}

/// Finds a literal, a class of characters or a regex in valid UTF-8. Safe to share among threads.
class Matcher {
 public:
  virtual ~Matcher() = default;

  /// The leftmost match that starts at or after `from`.
  virtual std::optional<Span> find(std::string_view text, uint32_t from) const = 0;

  /// False only if `c` is never part of a match and has no bearing on one.
  virtual bool may_involve(char32_t /*c*/) const { return true; }
  /// Whether the matches are exactly the single characters for which may_involve() holds.
  virtual bool matches_characters() const { return false; }
  /// Whether it runs on a backtracking engine, whose time may not be linear.
  virtual bool backtracks() const { return false; }

  /// Calls `visit(span)` for each match. An empty match right after another does not count.
  template <typename Visit>
  void for_each(std::string_view text, Visit&& visit) const {
    std::optional<uint32_t> previous_end;
    for (uint32_t from = 0; from <= text.size();) {
      const std::optional<Span> match = find(text, from);
      if (!match) return;
      if (match->size() == 0 && match->end == previous_end) {
        for (++from; from < text.size() && utf8::is_continuation(text[from]);) ++from;
        continue;
      }
      visit(*match);
      from = match->end;
      previous_end = from;
    }
  }
};

/// Throws an Error that quotes a pattern which is malformed or not supported.
std::unique_ptr<Matcher> make_matcher(const spec::Pattern& pattern);
std::unique_ptr<Matcher> make_matcher(spec::CharClass characters);

}  // namespace tokmill
