#pragma once

#include <optional>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/text.hpp"
#include "lib/tokenizer/match/trie.hpp"
#include "lib/tokenizer/models/pair_filter.hpp"
#include "lib/tokenizer/start_filter.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {

/// Tokens that are matched whole before the model sees the text: leftmost first, then longest.
/// Immutable.
class AddedTokens {
 public:
  struct Match {
    const spec::AddedToken* token;
    Span span;          ///< With the whitespace that the token strips.
    uint32_t text_end;  ///< Where its own text ends, and the search goes on.
  };

  /// No content may be empty.
  explicit AddedTokens(std::vector<spec::AddedToken> tokens);
  /// For a TableStore to fill.
  AddedTokens() = default;

  /// Calls `on_text(text, start)` for the non-empty stretches between matches, and
  /// `on_token(token, text)` for each match, in order.
  template <typename OnText, typename OnToken>
  void split(Text text, Start start, bool match_special, OnText&& on_text,
             OnToken&& on_token) const {
    Match last{};
    while (const std::optional<Match> match = find(text.bytes, last, match_special)) {
      if (last.span.end < match->span.begin)
        on_text(text.part({last.span.end, match->span.begin}), start);
      on_token(*match->token, text.part(match->span));
      start = Start::kSegment;
      last = *match;
    }
    const auto size = uint32_t(text.bytes.size());
    if (last.span.end < size) on_text(text.part({last.span.end, size}), start);
  }

  /// Whether cutting `text` at `at` leaves all matches as they are. The text must reach
  /// longest() bytes each way, or to its real end.
  bool can_cut(std::string_view text, size_t at) const;

  /// The same for every text with this seam. `starts_matter` says that later stages treat a
  /// stretch after a token otherwise than a continued one.
  bool can_cut(Seam seam, bool starts_matter) const;

  /// Whether a token could begin within the whitespace that the one before has stripped.
  bool may_overlap() const;

  size_t longest() const { return longest_; }

  static auto members(auto& self) {
    return std::tie(self.tokens_, self.trie_, self.filter_, self.longest_, self.any_strips_,
                    self.any_single_word_, self.joins_, self.first_characters_,
                    self.last_characters_);
  }

 private:
  std::optional<Match> find(std::string_view text, const Match& last, bool match_special) const;

  std::vector<spec::AddedToken> tokens_;
  Trie trie_;
  StartFilter filter_;
  size_t longest_ = 0;
  bool any_strips_ = false;
  bool any_single_word_ = false;
  PairFilter joins_;
  unicode::Set first_characters_;
  unicode::Set last_characters_;
};

}  // namespace tokmill
