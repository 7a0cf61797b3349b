#pragma once

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/pretokenize/kernels/rules.hpp"

/// The vector scanner, written once over a small CPU layer:
///
///     struct Block {                    // 64 bytes
///       explicit Block(const char*);
///       Mask equal(char) const;
///       Mask between(char, char) const; // Inclusive, on one side of 0x80.
///       Mask letters() const;           // ASCII letters.
///       Mask non_ascii() const;
///       static void write_offsets(Mask, uint32_t base, uint32_t* out);
///     };
///
/// Each window begins at a piece start. No pattern looks back, so nothing is carried from one
/// window to the next: the scanner keeps the boundaries that later text cannot change, and begins
/// again at the last of them.
namespace tokmill::kernels {

/// Writes `base` plus the position of each bit, and perhaps more. Whole groups avoid a branch on
/// the exact count, which no predictor could learn.
TOKMILL_INLINE void write_offsets_by_bit(Mask bits, uint32_t base, uint32_t* out) {
  const auto write_eight = [&]() __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, bits &= bits - 1) {
#if defined(__BMI__)
      *out++ = base + uint32_t(__builtin_ia32_tzcnt_u64(bits));
#else
      *out++ = base + uint32_t(__builtin_ctzll(bits | Mask{1} << 63));
#endif
    }
  };
  write_eight();
  do {
    write_eight();
  } while (bits != 0);
}

template <typename Block>
TOKMILL_INLINE Window classify_ascii(const Block& block, const char* text, const char* end,
                                     Mask in_text) {
  Window w{.text = text, .text_end = end, .in_text = in_text};
  w.letter = block.letters() & in_text;
  w.upper = block.between('A', 'Z') & in_text;
  w.number = block.between('0', '9') & in_text;
  w.space = block.equal(' ') & in_text;
  w.newline = (block.equal('\n') | block.equal('\r')) & in_text;
  w.blank = (w.space | (block.between('\t', '\r') & in_text)) & ~w.newline;
  w.symbol = block.between('!', '~') & in_text & ~(w.letter | w.number);
  w.other = in_text & ~(w.letter | w.number | w.symbol | w.blank | w.newline);
  w.apostrophe = block.equal('\'') & in_text;
  w.slash = block.equal('/') & in_text;
  return w;
}

/// All the bytes of the characters of three whose first is in `leads`.
TOKMILL_INLINE Mask three_bytes_from(Mask leads) { return leads | leads << 1 | leads << 2; }

/// Sets each non-ASCII character's class on all its bytes.
template <typename Block>
TOKMILL_INLINE void paint(Window& w, const Block& block, Mask non_ascii, const CharClass* classes) {
  // U+4E00 to U+8FFF are all Han, and U+B000 to U+CFFF all Hangul, so they need no decoding.
  const Mask han =
      (block.between('\xE5', '\xE8') | (block.equal('\xE4') & block.between('\xB8', '\xBF') >> 1)) &
      non_ascii;
  const Mask letters = han | (block.between('\xEB', '\xEC') & non_ascii);
  Mask by_class[kCharClasses] = {};
  by_class[kCaseless] = three_bytes_from(letters);
  w.han_or_kana = three_bytes_from(han);
  w.non_ascii = non_ascii;
  w.trailing = non_ascii ^ letters;
  for (Mask rest = non_ascii & ~by_class[kCaseless]; rest != 0;) {
    const Mask first = lowest(rest);
    const auto [code, size] = utf8::decode(w.text + __builtin_ctzll(rest));
    const Mask bytes = (first << size) - first;
    by_class[classes[code]] |= bytes;
    w.han_or_kana |= is_han_or_kana(code) ? bytes : 0;
    w.trailing ^= first;
    rest &= ~bytes;
  }
  w.letter |= by_class[kUpper] | by_class[kLower] | by_class[kCaseless];
  w.upper |= by_class[kUpper];
  w.caseless = by_class[kCaseless];
  w.mark = by_class[kMark];
  w.number |= by_class[kNumber];
  w.symbol |= by_class[kSymbol];
  w.blank |= by_class[kBlank];
  w.other = (w.other & ~non_ascii) | by_class[kOther];
}

/// The piece ends in a window that are certain.
template <KnownPattern Pattern>
TOKMILL_INLINE Mask certain_ends(const Window& w) {
  auto [starts, undecided] = split<Pattern>(w);
  Mask ends = starts & w.in_text & ~Mask{1};
  if (w.in_text != ~Mask{0}) {
    ends |= w.in_text + 1;
  } else {
    // How whitespace splits depends on what ends it, so a run that leaves the window must wait.
    undecided |= ~Mask{1} << (63 - __builtin_clzll(~((w.blank | w.newline) << 1)));
  }
  return ends & (lowest(undecided) - 1);
}

template <typename Block, KnownPattern Pattern>
struct WindowScan {
  static size_t scan(const char* text, uint32_t size, uint32_t from, uint32_t* ends) {
    const CharClass* classes = char_classes();
    size_t count = 0;
    while (from < size && count < kScanPieces) {
      const Block block(text + from);
      const Mask in_text = size - from < 64 ? (Mask{1} << (size - from)) - 1 : ~Mask{0};
      Window window = classify_ascii(block, text + from, text + size, in_text);
      Mask found = 0;
      // Two calls, so that the compiler drops the terms that are zero for ASCII from the first.
      if (const Mask non_ascii = block.non_ascii() & in_text; non_ascii == 0) [[likely]] {
        found = certain_ends<Pattern>(window);
      } else {
        paint(window, block, non_ascii, classes);
        found = certain_ends<Pattern>(window);
      }
      if (found == 0) [[unlikely]] {
        ends[count++] = from = scan_one(Pattern, text, size, from);
        continue;
      }
      Block::write_offsets(found, from, ends + count);
      count += size_t(__builtin_popcountll(found));
      from += uint32_t(63 - __builtin_clzll(found));
    }
    return count;
  }
};

}  // namespace tokmill::kernels
