#include "lib/unicode/sets.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "formats/base/utf8.hpp"
#include "lib/unicode/tables.hpp"

namespace tokmill::unicode {

std::optional<Ranges> find_ranges(std::string_view name) {
  Ranges members;
  if (name.size() == 1) {
    for (char minor = 'a'; minor <= 'z'; ++minor) {
      if (const auto part = find_ranges(std::string(name) + minor)) members = unite(members, *part);
    }
  } else if (const auto bounds = tables::set(name)) {
    for (size_t i = 0; i < bounds->size(); i += 2)
      members.push_back({(*bounds)[i], (*bounds)[i + 1]});
  }
  if (members.empty()) return std::nullopt;
  return members;
}

Ranges ranges(std::string_view name) {
  if (auto members = find_ranges(name)) return std::move(*members);
  throw std::logic_error("no Unicode table is named " + std::string(name));
}

Ranges unite(Ranges a, const Ranges& b) {
  const auto middle = a.insert(a.end(), b.begin(), b.end());
  std::inplace_merge(a.begin(), middle, a.end(),
                     [](Range x, Range y) { return x.first < y.first; });
  Ranges joined;
  for (const Range range : a) {
    if (!joined.empty() && range.first <= joined.back().last + 1) {
      joined.back().last = std::max(joined.back().last, range.last);
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

Ranges intersect(const Ranges& a, const Ranges& b) {
  return complement(unite(complement(a), complement(b)));
}

Ranges complement(const Ranges& set) {
  Ranges gaps;
  char32_t next = 0;
  for (const Range range : set) {
    if (range.first > next) gaps.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next < utf8::kCodePoints) gaps.push_back({next, utf8::kCodePoints - 1});
  return gaps;
}

bool contains(const Ranges& set, char32_t c) {
  const auto range =
      std::partition_point(set.begin(), set.end(), [c](Range each) { return each.last < c; });
  return range != set.end() && range->first <= c;
}

Ranges in_any_case(const Ranges& set) {
  Ranges others;
  std::span<const char32_t> rest = tables::other_cases();
  while (!rest.empty() && !set.empty() && rest[0] <= set.back().last) {
    const std::span<const char32_t> cases = rest.subspan(2, rest[1]);
    if (contains(set, rest[0])) {
      for (const char32_t c : cases) others.push_back({c, c});
    }
    rest = rest.subspan(2 + cases.size());
  }
  std::sort(others.begin(), others.end(), [](Range a, Range b) { return a.first < b.first; });
  return unite(set, others);
}

Set::Set(const Ranges& set) {
  for (const Range range : set) {
    for (char32_t c = range.first; c <= range.last; ++c) add(c);
  }
}

void Set::add(char32_t c) {
  if (c / 64 >= words_.size()) words_.resize(c / 64 + 1);
  words_[c / 64] |= uint64_t{1} << (c % 64);
}

const Set& whitespace() {
  static const Set kSet(ranges("\\s"));
  return kSet;
}

const Set& word_characters() {
  static const Set kSet(ranges("word"));
  return kSet;
}

Mapping::Mapping(std::span<const char32_t> records) {
  for (size_t at = 0; at < records.size(); at += 2 + records[at + 1]) {
    keys_.add(records[at]);
    records_.push_back(&records[at]);
  }
}

std::span<const char32_t> Mapping::find(char32_t c) const {
  if (!keys_.contains(c)) return {};
  const char32_t* record = *std::partition_point(records_.begin(), records_.end(),
                                                 [c](const char32_t* r) { return r[0] < c; });
  return {record + 2, record[1]};
}

}  // namespace tokmill::unicode
