#include "lib/unicode/graphemes.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill::unicode {
namespace {

enum Kind : uint8_t {
  kOther,
  kControl,
  kCr,
  kLf,
  kExtend,
  kJoiner,
  kSpacingMark,
  kPrepend,
  kRegional,
  kPictograph,
  kConsonant,
  // Hangul: leading consonant, vowel, trailing consonant, and syllables without and with a trail.
  kL,
  kV,
  kT,
  kLv,
  kLvt,
};

Kind kind_of(char32_t c) {
  static const std::vector<Kind> kKinds = [] {
    std::vector<Kind> kinds(utf8::kCodePoints, kOther);
    const std::pair<const char*, Kind> named[] = {{"GCB=Control", kControl},
                                                  {"GCB=Extend", kExtend},
                                                  {"GCB=SpacingMark", kSpacingMark},
                                                  {"GCB=Prepend", kPrepend},
                                                  {"GCB=Regional_Indicator", kRegional},
                                                  {"GCB=L", kL},
                                                  {"GCB=V", kV},
                                                  {"GCB=T", kT},
                                                  {"Extended_Pictographic", kPictograph},
                                                  {"InCB=Consonant", kConsonant}};
    for (const auto& [name, kind] : named) {
      for (const Range r : ranges(name)) std::fill_n(&kinds[r.first], r.last - r.first + 1, kind);
    }
    for (char32_t s = 0xAC00; s <= 0xD7A3; ++s) kinds[s] = (s - 0xAC00) % 28 == 0 ? kLv : kLvt;
    kinds['\r'] = kCr;
    kinds['\n'] = kLf;
    kinds[0x200D] = kJoiner;
    return kinds;
  }();
  return kKinds[c];
}

bool is_control(Kind kind) { return kind == kControl || kind == kCr || kind == kLf; }
bool is_attached(Kind kind) { return kind == kExtend || kind == kJoiner || kind == kSpacingMark; }

/// The rules that look at two neighbours alone.
bool pair_joins(Kind left, Kind right) {
  if (is_control(left) || is_control(right)) return left == kCr && right == kLf;
  if (is_attached(right) || left == kPrepend) return true;
  if (left == kL) return right == kL || right == kV || right == kLv || right == kLvt;
  if (left == kLv || left == kV) return right == kV || right == kT;
  return (left == kLvt || left == kT) && right == kT;
}

}  // namespace

size_t grapheme_size(std::string_view text) {
  static const Set kLinkers(ranges("InCB=Linker"));
  static const Set kConjunctExtenders(ranges("InCB=Extend"));
  Kind left = kOther;
  bool after_pictograph = false;  // A pictograph, then only extenders and perhaps one joiner.
  bool after_consonant = false;   // A consonant, then only linkers and their extenders.
  bool linked = false;
  bool open_flag = false;  // An odd number of regional indicators.
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = utf8::decode(&text[at]);
    const Kind right = kind_of(code);
    const bool joins = at == 0 || pair_joins(left, right) ||
                       (right == kPictograph && left == kJoiner && after_pictograph) ||
                       (right == kConsonant && linked) || (right == kRegional && open_flag);
    if (!joins) return at;
    after_pictograph = right == kPictograph || (after_pictograph && left != kJoiner &&
                                                (right == kExtend || right == kJoiner));
    const bool linker = kLinkers.contains(code);
    const bool conjunct = after_consonant && (linker || kConjunctExtenders.contains(code));
    linked = conjunct && (linked || linker);
    after_consonant = conjunct || right == kConsonant;
    open_flag = right == kRegional && !open_flag;
    left = right;
    at += size;
  }
  return text.size();
}

Ranges clinging_characters() {
  Ranges all{{'\r', '\r'}, {0x200D, 0x200D}};
  for (const char* name : {"GCB=Extend", "GCB=SpacingMark", "GCB=Prepend", "GCB=Regional_Indicator",
                           "GCB=L", "GCB=V", "GCB=T"})
    all = unite(std::move(all), ranges(name));
  return all;
}

bool graphemes_part_between(char32_t left, char32_t right) {
  const Kind before = kind_of(left);
  return !is_attached(before) && before != kLf && before != kRegional &&
         !pair_joins(before, kind_of(right));
}

}  // namespace tokmill::unicode
