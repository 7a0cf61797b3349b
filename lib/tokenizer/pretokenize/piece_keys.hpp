#pragma once

#include <cstddef>
#include <cstdint>

/// The keys by which the cache knows short pieces. They stand beside the scanners because each
/// kernel makes them in its own way.
namespace tokmill {

/// A piece's bytes, then zeros, and in the last byte its size and a tag. That byte is never zero.
/// All longer pieces get one key, which is never stored.
struct PieceKey {
  static constexpr size_t kLongestPiece = 15;
  static constexpr int kSizeShift = 56;
  static constexpr int kTagShift = 61;

  uint64_t first;
  uint64_t second;

  unsigned tag() const { return unsigned(second >> kTagShift); }
};

/// A power of two of cache lines, of which a key's hash picks one.
struct KeyedLines {
  static constexpr int kLineBits = 6;

  char* lines;
  int shift;  ///< 64 less that power.

  /// The distance of a key's line from the first, for one key or a vector of them.
  template <typename Words>
  [[gnu::always_inline]] Words offset_of(Words first, Words second) const {
    return (first * 0x9E3779B97F4A7C15 + second * 0xD6E8FEB86659FD93) >> shift << kLineBits;
  }
};

/// A row of pieces, with an array for each field.
struct KeyedPieces {
  static constexpr size_t kCapacity = 416;
  /// How many entries beyond its pieces a kernel may write, and read of their bounds.
  static constexpr size_t kOverrun = 8;

  uint64_t firsts[kCapacity];
  uint64_t seconds[kCapacity];
  char* lines[kCapacity];
  const char* texts[kCapacity];
  uint64_t sizes[kCapacity];
};

/// Describes `count` pieces in `out`, from entry `at` on, and prefetches their lines. Piece i lies
/// between `bounds[i]` and `bounds[i + 1]`. Spare bounds repeat the last. kPadding bytes follow
/// `text`.
using MakeKeys = void (*)(const char* text, const uint32_t* bounds, size_t count, KeyedLines table,
                          KeyedPieces& out, size_t at);

/// The plain version.
void make_keys_singly(const char* text, const uint32_t* bounds, size_t count, KeyedLines table,
                      KeyedPieces& out, size_t at);

}  // namespace tokmill
