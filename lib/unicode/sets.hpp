#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace tokmill::unicode {

struct Range {
  char32_t first;
  char32_t last;

  bool operator==(const Range&) const = default;
};

/// Sorted ranges that neither touch nor overlap: the form for set algebra.
using Ranges = std::vector<Range>;

/// A set of the generated tables. One letter, such as "L", joins its general categories.
std::optional<Ranges> find_ranges(std::string_view name);
/// The same for a name that is known to be there.
Ranges ranges(std::string_view name);

Ranges unite(Ranges a, const Ranges& b);
Ranges intersect(const Ranges& a, const Ranges& b);
Ranges complement(const Ranges& set);
bool contains(const Ranges& set, char32_t c);
/// With every character whose simple case folding is that of a member.
Ranges in_any_case(const Ranges& set);

/// A bit per code point: the form for lookups.
class Set {
 public:
  Set() = default;
  explicit Set(const Ranges& set);

  void add(char32_t c);
  bool contains(char32_t c) const {
    return c / 64 < words_.size() && (words_[c / 64] >> (c % 64) & 1) != 0;
  }

  static auto members(auto& self) { return std::tie(self.words_); }

 private:
  std::vector<uint64_t> words_;
};

const Set& whitespace();
/// `\w` of Rust's regex crate.
const Set& word_characters();

/// Code points to their replacements, over one of the generated tables.
class Mapping {
 public:
  explicit Mapping(std::span<const char32_t> records);

  const Set& keys() const { return keys_; }
  /// Empty if `c` is no key.
  std::span<const char32_t> find(char32_t c) const;

 private:
  Set keys_;
  std::vector<const char32_t*> records_;
};

}  // namespace tokmill::unicode
