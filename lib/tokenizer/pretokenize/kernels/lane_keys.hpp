#pragma once

#include "lib/tokenizer/pretokenize/piece_keys.hpp"

/// Makes the keys of several pieces at once, over a small CPU layer:
///
///     struct Lanes {
///       using Words = ...;                            // A vector of uint64_t.
///       static Words widen(const uint32_t*);
///       static Words smaller(Words, uint32_t);        // Of values that fit 32 bits.
///       static Words ones_shifted_left(Words by);     // Zero from 64 on.
///       static Words ones_shifted_right(Words by);    // The same.
///       // The two halves of the 16 bytes at each start.
///       static void gather(const char*, const uint32_t* starts, Words& first, Words& second);
///     };
namespace tokmill::kernels {

template <typename Lanes>
void make_keys(const char* text, const uint32_t* bounds, size_t count, KeyedLines table,
               KeyedPieces& out, size_t at) {
  using Words = typename Lanes::Words;
  constexpr size_t kLanes = sizeof(Words) / sizeof(uint64_t);
  constexpr uint32_t kTooLong = PieceKey::kLongestPiece + 1;
  static_assert(kLanes <= KeyedPieces::kOverrun);
  const auto put = [](void* to, Words words) { __builtin_memcpy(to, &words, sizeof(words)); };
  for (size_t i = 0; i < count; i += kLanes, at += kLanes) {
    const Words starts = Lanes::widen(bounds + i);
    const Words sizes = Lanes::widen(bounds + i + 1) - starts;
    const Words capped = Lanes::smaller(sizes, kTooLong);
    const Words kept_bits = capped % kTooLong * 8;
    Words first;
    Words second;
    Lanes::gather(text, bounds + i, first, second);
    first &= ~Lanes::ones_shifted_left(kept_bits);
    second &= Lanes::ones_shifted_right(128 - kept_bits);
    second |= capped << PieceKey::kSizeShift;
    put(out.firsts + at, first);
    put(out.seconds + at, second);
    put(out.lines + at, table.offset_of(first, second) + reinterpret_cast<uintptr_t>(table.lines));
    put(out.texts + at, starts + reinterpret_cast<uintptr_t>(text));
    put(out.sizes + at, sizes);
    asm volatile("" ::: "memory");  // Loads are cheaper than taking a vector apart.
    for (size_t lane = 0; lane < kLanes; ++lane) __builtin_prefetch(out.lines[at + lane]);
  }
}

}  // namespace tokmill::kernels
