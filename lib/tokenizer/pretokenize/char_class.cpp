#include "lib/tokenizer/pretokenize/char_class.hpp"

#include <algorithm>

#include "formats/base/utf8.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {

const CharClass* char_classes() {
  static CharClass table[utf8::kCodePoints];  // Zeroed, so that unassigned planes cost no memory.
  [[maybe_unused]] static const bool kFilled = [] {
    const std::pair<const char*, CharClass> named[] = {
        {"Lu", kUpper}, {"Lt", kUpper}, {"Ll", kLower}, {"Lm", kCaseless}, {"Lo", kCaseless},
        {"M", kMark},   {"N", kNumber}, {"P", kSymbol}, {"S", kSymbol},    {"\\s", kBlank}};
    for (const auto& [name, type] : named) {
      for (const auto [first, last] : unicode::ranges(name)) {
        std::fill(table + first, table + last + 1, type);
      }
    }
    table[U'\r'] = table[U'\n'] = kNewline;
    return true;
  }();
  return table;
}

size_t contraction_size(const char* at, const char* end, bool any_case) {
  const auto letter = [&](ptrdiff_t i) {
    if (end - at <= i) return '\0';
    return any_case && at[i] >= 'A' && at[i] <= 'Z' ? char(at[i] | 0x20) : at[i];
  };
  switch (letter(1)) {
    case 's':
    case 't':
    case 'm':
    case 'd': return 2;
    case 'r':
    case 'v': return letter(2) == 'e' ? 3 : 0;
    case 'l': return letter(2) == 'l' ? 3 : 0;
    case '\xC5': return any_case && letter(2) == '\xBF' ? 3 : 0;  // The long s folds to s.
    default: return 0;
  }
}

}  // namespace tokmill
