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

bool is_case_ignorable(char32_t c) {
  // Those that Unicode's rules for word breaks allow within a word.
  static const Ranges kWithinWords = {
      {'\'', '\''},     {'.', '.'},       {':', ':'},       {0xB7, 0xB7},
      {0x387, 0x387},   {0x55F, 0x55F},   {0x5F4, 0x5F4},   {0x2018, 0x2019},
      {0x2024, 0x2024}, {0x2027, 0x2027}, {0xFE13, 0xFE13}, {0xFE52, 0xFE52},
      {0xFE55, 0xFE55}, {0xFF07, 0xFF07}, {0xFF0E, 0xFF0E}, {0xFF1A, 0xFF1A}};
  static const Set kIgnorable = set_of({"Mn", "Me", "Cf", "Lm", "Sk"}, kWithinWords);
  return kIgnorable.contains(c);
}

/// Whether a cased letter comes before, and none after, but for case-ignorable characters.
bool ends_word(std::string_view before, std::string_view after) {
  while (!before.empty() && is_case_ignorable(utf8::last(before)))
    before = before.substr(0, utf8::previous(before, before.size()));
  while (!after.empty() && is_case_ignorable(utf8::first(after)))
    after.remove_prefix(utf8::decode(after.data()).size);
  return !before.empty() && is_cased(utf8::last(before)) &&
         (after.empty() || !is_cased(utf8::first(after)));
}

const Mapping& mapping_to(Case wanted, char32_t c) {
  if (wanted == Case::kLower) return lowercase_mapping();
  static const Mapping kUpper(tables::uppercase());
  static const Mapping kTitle(tables::titlecase());
  return wanted == Case::kTitle && kTitle.keys().contains(c) ? kTitle : kUpper;
}

}  // namespace

const Mapping& lowercase_mapping() {
  static const Mapping kMapping(tables::lowercase());
  return kMapping;
}

bool is_cased(char32_t c) {
  static const Set kCased =
      set_of({"Lu", "Ll", "Lt"}, {{0xAA, 0xAA}, {0xBA, 0xBA}, {0x2160, 0x217F}, {0x24B6, 0x24E9}});
  return kCased.contains(c);
}

std::string in_case(Case wanted, std::string_view text, size_t at) {
  constexpr char32_t kSigma = 0x3A3;
  const auto [code, size] = utf8::decode(&text[at]);
  if (wanted == Case::kLower && code == kSigma &&
      ends_word(text.substr(0, at), text.substr(at + size)))
    return "\u03C2";
  const Mapping& mapping = mapping_to(wanted, code);
  if (!mapping.keys().contains(code)) return std::string(text.substr(at, size));
  std::string changed;
  for (const char32_t part : mapping.find(code)) changed += utf8::Encoded(part).view();
  return changed;
}

std::string lowercase(std::string_view text) {
  std::string lower;
  for (size_t at = 0; at < text.size(); at += utf8::decode(&text[at]).size)
    lower += in_case(Case::kLower, text, at);
  return lower;
}

}  // namespace tokmill::unicode
