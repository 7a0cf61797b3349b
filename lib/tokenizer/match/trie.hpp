#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base/bytes.hpp"
#include "formats/base/frozen.hpp"

namespace tokmill {

/// An immutable set of byte strings with a value each, for finding those that start a text.
/// It is a double array: the child of a node by a byte is the unit at `base + byte`, provided that
/// this unit names the node as its parent.
class Trie {
 public:
  static constexpr uint32_t kNone = 0xFFFFFFFF;

  struct Entry {
    std::string_view key;
    uint32_t value;
  };
  struct Match {
    uint32_t value = kNone;
    size_t size = 0;
  };

  /// Empty keys are left out. Of equal keys, the highest value stays.
  explicit Trie(std::span<const Entry> entries) : units_(freeze(lay_out(entries))) {}
  Trie() : Trie(std::span<const Entry>()) {}

  /// Calls `visit(match)` for each key that starts `text`, shortest first.
  template <typename Visit>
  void for_each_prefix(std::string_view text, Visit&& visit) const {
    for_each_node(text, [&](Match match) {
      if (match.value != kNone) visit(match);
    });
  }

  /// The same for each start of `text` that starts a key. Its value is kNone unless it is one.
  template <typename Visit>
  void for_each_node(std::string_view text, Visit&& visit) const {
    const Unit* units = units_.data();
    uint32_t node = 0;
    for (size_t size = 1; size <= text.size(); ++size) {
      const uint32_t child = units[node].base + uint8_t(text[size - 1]);
      if (units[child].parent != node) return;
      node = child;
      visit(Match{units[node].value, size});
    }
  }

  /// The longest key that starts `text`. Its size is 0 if there is none.
  Match longest_prefix(std::string_view text) const {
    Match longest;
    for_each_node(text, [&](Match match) {
      longest.value = either(match.value != kNone, match.value, longest.value);
      longest.size = either(match.value != kNone, match.size, longest.size);
    });
    return longest;
  }

  static auto members(auto& self) { return std::tie(self.units_); }

 private:
  struct Unit {
    uint32_t base = 0;
    uint32_t parent = kNone;
    uint32_t value = kNone;
  };

  static std::vector<Unit> lay_out(std::span<const Entry> entries);
  static uint32_t find_base(std::vector<Unit>& units, std::span<const uint8_t> labels,
                            size_t& first_free);

  Frozen<Unit> units_;  // At least 256 units past the highest base.
};

}  // namespace tokmill
