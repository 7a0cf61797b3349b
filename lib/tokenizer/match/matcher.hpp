#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/regex_tree.hpp"
#include "lib/tokenizer/match/text.hpp"

namespace tokmill {

/// What runs a regex.
enum class Engine {
  kNone,
  kKernel,
  kTable,
  kRe2,
  kOniguruma,  ///< It backtracks, so time may not be linear.
};

/// Finds a literal, a class of characters or a regex in valid UTF-8. Safe to share among threads.
class Matcher {
 public:
  /// Unlike an empty optional it comes back in a register, which counts when each byte matches.
  static constexpr Span kNoMatch{1, 0};

  virtual ~Matcher() = default;

  /// The leftmost match that starts at or after `from`, or kNoMatch.
  virtual Span find(std::string_view text, uint32_t from) const = 0;

  /// False only if `c` is never part of a match and has no bearing on one.
  virtual bool may_involve(char32_t /*c*/) const { return true; }
  /// Whether the matches are exactly the single characters for which may_involve() holds.
  virtual bool matches_characters() const { return false; }
  virtual Engine engine() const { return Engine::kNone; }

  /// Calls `visit(span)` for each match. An empty match right after another does not count.
  template <typename Visit>
  void for_each(std::string_view text, Visit&& visit) const {
    int64_t previous_end = -1;
    for (uint32_t from = 0; from <= text.size();) {
      const Span match = find(text, from);
      if (match == kNoMatch) return;
      if (match.size() == 0 && match.end == previous_end) {
        for (++from; from < text.size() && utf8::is_continuation(text[from]);) ++from;
        continue;
      }
      visit(match);
      previous_end = from = match.end;
    }
  }
};

/// Throws an Error that quotes a pattern which is malformed or not supported.
std::unique_ptr<Matcher> make_matcher(const spec::Pattern& pattern);
std::unique_ptr<Matcher> make_matcher(spec::CharClass characters);

/// What those matchers find, if a tree can say it. It throws as they do.
std::optional<RegexTree> tree_of(const spec::Pattern& pattern);
std::optional<RegexTree> tree_of(spec::CharClass characters);

}  // namespace tokmill
