#include "lib/transform/curate/folding.hpp"

#include <vector>

#include "formats/base/byte_mask.hpp"
#include "formats/base/utf8.hpp"
#include "lib/unicode/lowercase.hpp"

namespace tokmill {
namespace {

/// What each character becomes.
class Folding {
 public:
  static const Folding& get() {
    static const Folding kFolding;
    return kFolding;
  }

  /// `to` has room for kLongest bytes. Returns the end of what it has written.
  char* fold(char32_t code, std::string_view bytes, Punctuation punctuation, char* to) const {
    uint16_t kind = kinds_[code];
    if (kind == kSign || kind == kWideSign) {
      const uint16_t in_words = kind == kSign ? kLetter : kWord;
      kind = punctuation == Punctuation::kInWords ? in_words : uint16_t{kSpace};
    }
    if (kind >= kFirstCase) bytes = other_cases_[kind - kFirstCase];
    if (kind == kSpace || kind == kWord) *to++ = ' ';
    if (kind == kSpace || kind == kNothing) return to;
    for (const char byte : bytes) *to++ = byte;
    if (kind == kWord) *to++ = ' ';
    return to;
  }

  static constexpr size_t kLongest = 16;

 private:
  /// From kFirstCase on, they count in `other_cases_`.
  enum Kind : uint16_t { kSign, kWideSign, kLetter, kWord, kSpace, kNothing, kFirstCase };

  Folding() : kinds_(utf8::kCodePoints, kSign) {
    using unicode::ranges;
    mark({{0x3000, 0x303F}, {0x30A0, 0x30FF}, {0xFF00, 0xFFEF}}, kWideSign);
    const unicode::Ranges letters = unite(unite(ranges("L"), ranges("M")), ranges("N"));
    mark(letters, kLetter);
    for (const char* script :
         {"Han", "Hiragana", "Katakana", "Bopomofo", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"})
      mark(intersect(letters, ranges(script)), kWord);
    mark(ranges("Cf"), kNothing);
    constexpr char32_t kZeroWidthSpace = 0x200B;
    for (const auto& spaces : {ranges("Z"), ranges("Cc"), {{kZeroWidthSpace, kZeroWidthSpace}}})
      mark(spaces, kSpace);
    constexpr char32_t kPastCased = 0x1F200;
    for (char32_t c = 0; c < kPastCased; ++c) {
      if (kinds_[c] == kLetter && unicode::is_cased(c)) learn_case(c);
    }
  }

  void mark(const unicode::Ranges& set, Kind kind) {
    for (const auto [first, last] : set) std::fill(&kinds_[first], &kinds_[last] + 1, kind);
  }

  /// By way of the upper case, so that both sigmas are one, and a sharp s is two.
  void learn_case(char32_t c) {
    using unicode::Case;
    const utf8::Encoded own(c);
    std::string text(own.view());
    for (const Case wanted : {Case::kLower, Case::kUpper, Case::kLower}) {
      std::string changed;
      utf8::for_each(text, [&](char32_t /*code*/, std::string_view bytes) {
        changed += unicode::in_case(wanted, bytes, 0);
      });
      text = changed;
    }
    if (text == own.view()) return;
    assert(text.size() <= kLongest);
    kinds_[c] = uint16_t(kFirstCase + other_cases_.size());
    other_cases_.push_back(text);
  }

  std::vector<uint16_t> kinds_;  // By code point.
  std::vector<std::string> other_cases_;
};

Bytes16 fold_ascii(Bytes16 bytes, Punctuation punctuation) {
  const Bytes16 lower = bytes | 0x20;
  const auto is_letter = Bytes16(lower - 'a') < 26;
  const auto stays =
      punctuation == Punctuation::kInWords ? Bytes16(bytes - '!') < 94 : Bytes16(bytes - '0') < 10;
  return is_letter ? lower : stays ? bytes : Bytes16{} + ' ';
}

}  // namespace

void fold_words(std::string_view text, Punctuation punctuation, Buffer<char>& out) {
  constexpr size_t kBlock = 64;
  const Folding& folding = Folding::get();
  const char* at = text.begin();
  while (text.end() - at >= ptrdiff_t{kBlock}) {
    char* to = out.room_for(kBlock * Folding::kLongest);
    const char* const block_end = at + kBlock;
    const uint64_t wide = byte_mask(at, [](Bytes16 bytes) { return bytes > 0x7F; });
    for (size_t i = 0; i < kBlock; i += sizeof(Bytes16))
      store(to + i, fold_ascii(load<Bytes16>(at + i), punctuation));
    to += std::countr_zero(wide);
    at += std::countr_zero(wide);
    // Where such characters are few, the next block starts right after them.
    const bool are_few = (wide & (wide >> 1) & (wide >> 4)) == 0 && wide != 0;
    while (at < block_end && (!are_few || uint8_t(*at) > 0x7F)) {
      const auto [code, size] = utf8::decode(at);
      to = folding.fold(code, {at, size}, punctuation, to);
      at += size;
    }
    out.set_end(to);
  }
  fold_words_singly({at, text.end()}, punctuation, out);
}

void fold_words_singly(std::string_view text, Punctuation punctuation, Buffer<char>& out) {
  const Folding& folding = Folding::get();
  utf8::for_each(text, [&](char32_t code, std::string_view bytes) {
    out.set_end(folding.fold(code, bytes, punctuation, out.room_for(Folding::kLongest)));
  });
}

}  // namespace tokmill
