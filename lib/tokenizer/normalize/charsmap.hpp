#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/tokenizer/match/text.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {

/// SentencePiece's precompiled character map: a size, a Darts-clone trie of that size, then the
/// replacements, each ended by a NUL.
class Charsmap {
 public:
  struct Rule {
    size_t size = 0;  ///< Of the text that it replaces; 0 if no rule applies.
    std::string_view replacement;
  };

  /// An empty blob is the map that changes nothing. Throws an Error for a damaged one.
  explicit Charsmap(std::string_view blob);
  Charsmap() = default;

  /// Of the rules that match the start of `text`.
  Rule shortest(std::string_view text) const { return match(text, false); }
  Rule longest(std::string_view text) const { return match(text, true); }

  /// Whether a rule replaces this character by itself.
  bool has_rule_for(char32_t c) const { return singles_.contains(c); }

  /// What a seam becomes, if no rule can span it or reach it from further off.
  std::optional<Seam> carry(Seam seam) const;

  static auto members(auto& self) {
    return std::tie(self.units_, self.replacements_, self.singles_, self.openers_, self.followers_,
                    self.has_ascii_follower_);
  }

 private:
  static constexpr uint32_t kNoNode = 0xFFFFFFFF;

  Rule match(std::string_view text, bool longest) const;
  /// Where the children of a unit are: the child by a byte is at this position XOR the byte.
  uint32_t base(uint32_t node) const;
  uint32_t child(uint32_t node, uint8_t byte) const;
  bool ends_rule(uint32_t node) const { return (units_[node] >> 8 & 1) != 0; }
  void survey();

  std::vector<uint32_t> units_;
  std::string replacements_;
  unicode::Set singles_;
  unicode::Set openers_;    // Characters that start a rule of several.
  unicode::Set followers_;  // Characters in such a rule after its first.
  bool has_ascii_follower_ = false;
};

}  // namespace tokmill
