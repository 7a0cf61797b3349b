#pragma once

#include <cstdint>

#include "lib/tokenizer/pretokenize/char_class.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

#define TOKMILL_INLINE [[gnu::always_inline]] inline

/// The known patterns as algebra on bit masks. Bit i stands for byte i of a 64-byte window that
/// begins at a piece start, so `x << 1` marks the bytes that follow those of x.
///
/// The examples put bit 0 on the left, under the text, with _ for a space and $ for a line feed. A
/// shift or a carry towards higher bits therefore moves to the right.
namespace tokmill::kernels {

using Mask = uint64_t;

/// A character's class is set on all its bytes. Bytes past the text's end are in no class.
struct Window {
  const char* text;
  const char* text_end;
  Mask in_text;
  Mask letter, upper, caseless, mark, number, symbol, other, newline, blank;
  Mask space, apostrophe, slash;  ///< Those very bytes.
  Mask non_ascii;
  Mask trailing;  ///< Bytes of a character after its first.
  Mask han_or_kana;
};

struct Splits {
  Mask starts;
  /// The rules do not hold from the lowest of these bits on.
  Mask undecided = 0;
};

TOKMILL_INLINE Mask lowest(Mask x) { return x & (0 - x); }
TOKMILL_INLINE Mask run_starts(Mask x) { return x & ~(x << 1); }

/// The byte after each run of `run` that starts at a bit of `from`: the carry ripples through it.
///
///     run          .111..11.11.
///     from         .1.......1..
///     past_run     ....1......1
///     rest_of_run  .111.....11.
TOKMILL_INLINE Mask past_run(Mask from, Mask run) { return (from + run) & ~run; }

/// The bytes of `run` from each bit of `from` to the end of its run.
TOKMILL_INLINE Mask rest_of_run(Mask from, Mask run) { return (((from + run) ^ run) & run) | from; }

/// From the first bytes of characters to the first bytes of those that follow.
TOKMILL_INLINE Mask next_char(const Window& w, Mask x) { return past_run(x << 1, w.trailing); }

/// \s+(?!\S): the last of `spaces` before `solid` leaves its run. Whitespace has up to three bytes.
TOKMILL_INLINE Mask last_space_before(const Window& w, Mask spaces, Mask solid) {
  Mask last = spaces & (solid >> 1);
  for (int i = 0; i < 2; ++i) last = (last & ~w.trailing) | (last & w.trailing) >> 1;
  return last;
}

/// \s*[\r\n]+|\s+(?!\S)|\s+, without the newlines that punctuation has `taken`.
///
///     text               a_$_$___b
///     run_starts         .1.......
///     after_newline      .....1...   not the blank between the two line feeds
///     last_space_before  .......1.   the pieces: a  _$_$  __  _b
TOKMILL_INLINE Mask whitespace_starts(const Window& w, Mask taken, Mask solid) {
  Mask after_newline = w.blank & (w.newline << 1);
  // Blanks that lead to another newline stay in the piece.
  if ((past_run(after_newline, w.blank) & w.newline) != 0) [[unlikely]] {
    for (Mask rest = after_newline; rest != 0; rest &= rest - 1) {
      if ((past_run(lowest(rest), w.blank) & w.newline) != 0) after_newline ^= lowest(rest);
    }
  }
  return run_starts((w.blank | w.newline) & ~taken) | after_newline |
         last_space_before(w, w.blank, solid);
}

/// \p{N}{1,Group}. Each turn of the loop finds one more group in every run at once.
template <unsigned Group>
TOKMILL_INLINE Mask number_starts(const Window& w) {
  if constexpr (Group == 1) return w.number & ~w.trailing;
  Mask starts = 0;
  Mask group = run_starts(w.number);
  do {
    starts |= group;
    for (unsigned i = 0; i < Group; ++i) group = next_char(w, group) & w.number;
  } while (group != 0);
  return starts;
}

/// Makes a piece of each contraction whose apostrophe starts one.
TOKMILL_INLINE Mask split_contractions(const Window& w, Mask starts, bool any_case) {
  for (Mask rest = starts & w.apostrophe & (w.letter >> 1); rest != 0; rest &= rest - 1) {
    const Mask bit = lowest(rest);
    const size_t size = contraction_size(w.text + __builtin_ctzll(rest), w.text_end, any_case);
    if (size > 0) starts = (starts & ~(bit << 1)) | bit << size;
  }
  return starts;
}

/// Joins a contraction to the word before it, unless that word has one already.
TOKMILL_INLINE Mask attach_contractions(const Window& w, Mask starts, Mask word) {
  Mask previous_end = 0;
  for (Mask rest = w.apostrophe & (word << 1); rest != 0; rest &= rest - 1) {
    const Mask bit = lowest(rest);
    const size_t size = contraction_size(w.text + __builtin_ctzll(rest), w.text_end, true);
    if (size == 0 || bit == previous_end) continue;
    previous_end = bit << size;
    starts = (starts & ~(previous_end - bit)) | previous_end;
  }
  return starts;
}

/// GPT-2: runs of one class, each with the space before it.
///
///     text                Go__on,_it's_42!
///     runs                1...1.1.1.11.1.1
///     not after a space   1.....1...11...1
///     run_starts(spaces)  ..1....1....1...
///     last_space_before   ...1...1....1...
///     starts              1.11..11..111..1
///     with contractions   1.11..11..1.1..1   the pieces: Go  _  _on  ,  _it  's  _42  !
TOKMILL_INLINE Splits split_by_class(const Window& w) {
  const Mask spaces = w.blank | w.newline;
  const Mask solid = w.in_text & ~spaces;
  const Mask runs =
      run_starts(w.letter) | run_starts(w.number) | run_starts(solid & ~(w.letter | w.number));
  const Mask starts =
      (runs & ~(w.space << 1)) | run_starts(spaces) | last_space_before(w, spaces, solid);
  return {split_contractions(w, starts, false)};
}

/// Llama 3 and o200k: a word takes one blank or lone punctuation mark before it, and punctuation
/// takes the newlines after it. o200k also splits at capitals.
///
///     text                f(x)_=_12345;$$if
///     punctuation         .1.1.1......1....
///     taken               .............11..
///     punctuation_starts  .1.1........1....   not =, whose piece starts at the space
///     word_starts         1..............1.   not x, whose piece starts at the bracket
///     number_starts       .......1..1......
///     whitespace_starts   ....1.1..........   the pieces: f  (x  )  _=  _  123  45  ;$$  if
template <PatternTraits Traits>
TOKMILL_INLINE Splits split_with_prefix(const Window& w) {
  constexpr bool kByCase = Traits.family == PatternTraits::kByCase;
  const Mask solid = w.in_text & ~(w.blank | w.newline);
  const Mask word = kByCase ? w.letter | w.mark : w.letter;
  Mask punctuation = solid & ~(word | w.number);
  const Mask taken =
      rest_of_run(w.newline & (punctuation << 1), kByCase ? w.newline | w.slash : w.newline);
  punctuation &= ~taken;
  const Mask punctuation_starts = run_starts(punctuation) & ~(w.space << 1);
  const Mask word_starts = run_starts(word) & ~(w.blank << 1) & ~next_char(w, punctuation_starts);
  Splits splits{word_starts | punctuation_starts | number_starts<Traits.digit_group>(w) |
                whitespace_starts(w, taken, solid)};
  if constexpr (kByCase) {
    // A capital after a small letter starts a piece. Some letters count as both.
    const Mask either = w.caseless | w.mark;
    splits.starts |= w.upper & ((word & ~(w.upper | either)) << 1);
    if constexpr (Traits.contractions) splits.starts = attach_contractions(w, splits.starts, word);
    // These two need the regex's backtracking.
    splits.undecided = (w.upper & (either << 1)) | (w.mark & (punctuation << 1));
  } else {
    splits.starts = split_contractions(w, splits.starts, true);
  }
  if constexpr (Traits.whole_last_whitespace) {
    // No piece starts within the whitespace that ends the window.
    const Mask kept = solid | taken;
    const Mask last_run = kept == 0 ? ~Mask{0} : ~Mask{1} << (63 - __builtin_clzll(kept));
    splits.starts &= ~(last_run << 1);
  }
  return splits;
}

/// DeepSeek V3: digits, and Han with kana, stand apart; punctuation leads only ASCII letters.
TOKMILL_INLINE Splits split_deepseek(const Window& w) {
  const Mask word = (w.letter | w.mark) & ~w.han_or_kana;
  const Mask ascii_letter = w.letter & ~w.non_ascii;
  const Mask symbol = w.symbol & ~w.han_or_kana;
  const Mask taken = rest_of_run(w.newline & (symbol << 1), w.newline);
  const Mask symbol_starts = run_starts(symbol) & ~(w.space << 1);
  // The ASCII letters that follow a lone ASCII symbol, and end with their run.
  const Mask led = ((symbol_starts & ~w.non_ascii) << 1) & ascii_letter;
  const Mask word_starts =
      (run_starts(word) & ~(w.blank << 1) & ~led) | (past_run(led, ascii_letter) & word);
  return {.starts = word_starts | symbol_starts | run_starts(w.han_or_kana) | number_starts<3>(w) |
                    whitespace_starts(w, taken, word | symbol | (w.other & ~w.han_or_kana)),
          .undecided = w.other | (w.symbol & w.han_or_kana)};
}

template <KnownPattern Pattern>
TOKMILL_INLINE Splits split(const Window& w) {
  constexpr PatternTraits kTraits = traits_of(Pattern);
  if constexpr (kTraits.family == PatternTraits::kByClass) return split_by_class(w);
  if constexpr (kTraits.family == PatternTraits::kDeepSeek) return split_deepseek(w);
  return split_with_prefix<kTraits>(w);
}

}  // namespace tokmill::kernels
