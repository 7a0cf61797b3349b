#include "lib/unicode/lowercase.hpp"

#include <algorithm>

#include "formats/base/utf8.hpp"
#include "lib/unicode/tables.hpp"

namespace tokmill::unicode {
namespace {

Set set_of(std::initializer_list<std::string_view> categories, Ranges others) {
  for (const std::string_view category : categories)
    others = unite(std::move(others), ranges(category));
  return Set(others);
}

/// Whether a cased letter comes first, after any characters that Unicode calls case-ignorable.
template <typename Iterator>
bool meets_cased(Iterator from, Iterator to) {
  static const Set kCased =
      set_of({"Lu", "Ll", "Lt"}, {{0xAA, 0xAA}, {0xBA, 0xBA}, {0x2160, 0x217F}, {0x24B6, 0x24E9}});
  static const Set kIgnorable = set_of({"Mn", "Me", "Cf", "Lm", "Sk"}, {{'\'', '\''},
                                                                        {'.', '.'},
                                                                        {':', ':'},
                                                                        {0xB7, 0xB7},
                                                                        {0x387, 0x387},
                                                                        {0x2018, 0x2019},
                                                                        {0x2024, 0x2024},
                                                                        {0x2027, 0x2027}});
  from = std::find_if(from, to, [](char32_t c) { return !kIgnorable.contains(c); });
  return from != to && kCased.contains(*from);
}

}  // namespace

const Mapping& lowercase_mapping() {
  static const Mapping kMapping(tables::lowercase());
  return kMapping;
}

std::string lowercase(std::string_view text) {
  constexpr char32_t kSigma = 0x3A3;
  std::u32string codes;
  utf8::for_each(text, [&](char32_t c, std::string_view) { codes += c; });
  std::string lower;
  for (auto c = codes.cbegin(); c != codes.cend(); ++c) {
    if (*c == kSigma && meets_cased(std::reverse_iterator(c), codes.crend()) &&
        !meets_cased(c + 1, codes.cend())) {
      lower += "\u03C2";
    } else if (lowercase_mapping().keys().contains(*c)) {
      for (const char32_t part : lowercase_mapping().find(*c)) lower += utf8::Encoded(part).view();
    } else {
      lower += utf8::Encoded(*c).view();
    }
  }
  return lower;
}

}  // namespace tokmill::unicode
