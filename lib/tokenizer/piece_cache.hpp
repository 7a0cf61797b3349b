#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "formats/base/bytes.hpp"
#include "formats/base/table.hpp"
#include "formats/tokenizer/vocabulary.hpp"

namespace tokmill {

/// Pieces of up to 15 bytes with up to four ids, which is nearly all of them. A lookup reads one
/// cache line, and a new entry pushes out the older of the two there.
class ShortCache {
 public:
  static constexpr size_t kLongestPiece = 15;
  static constexpr size_t kMostIds = 4;

  /// A piece's bytes, then zeros, and in the last byte its size and a tag. Never all zero.
  using Key = uint64_t __attribute__((vector_size(16)));

  struct Entry {
    Key key;
    TokenId ids[kMostIds];  ///< The top byte of the last holds their number.
  };

  struct alignas(64) Bucket {
    Entry entries[2];
  };

  /// Reads 16 bytes. All longer pieces get one key, which is never stored.
  static Key key_of(const char* piece, size_t size) {
    const Shape& shape = kShapes[std::min(size, kLongestPiece + 1)];
    return (load<Key>(piece) & load<Key>(shape.mask)) | load<Key>(shape.size);
  }
  static Key tagged(Key key, unsigned tag) { return key | Key{0, uint64_t{tag} << 61}; }
  static unsigned tag_of(Key key) { return unsigned(key[1] >> 61); }

  static bool same(Key a, Key b) {
#if defined(__SSE2__)
    return _mm_movemask_epi8(_mm_cmpeq_epi8(__m128i(a), __m128i(b))) == 0xFFFF;
#else
    return ((a ^ b)[0] | (a ^ b)[1]) == 0;
#endif
  }

  /// Finds buckets. A loop keeps it in registers, until the next call of grow_if_crowded().
  struct Index {
    Bucket* buckets;
    int shift;

    Bucket* bucket_of(Key key) const {
      return buckets + ((key[0] * 0x9E3779B97F4A7C15 + key[1] * 0xD6E8FEB86659FD93) >> shift);
    }
  };
  Index index() { return {buckets_.data(), shift_}; }

  /// Always writes four ids, so as not to branch on their number, which it returns.
  static uint32_t copy_ids(const Entry& entry, TokenId* out) {
    store(out, load<Key>(entry.ids) & Key{UINT64_MAX, UINT64_MAX >> 8});
    return entry.ids[kMostIds - 1] >> 24;
  }

  void insert(Bucket& bucket, Key key, std::span<const TokenId> ids);

  /// The table starts small, so that short jobs do not pay for clearing a large one.
  void grow_if_crowded();

 private:
  struct alignas(32) Shape {
    uint8_t mask[16];
    uint8_t size[16];
  };
  static const std::array<Shape, kLongestPiece + 2> kShapes;

  static constexpr int kFirstBits = 12;
  static constexpr int kLastBits = 18;

  Table<Bucket> buckets_{size_t{1} << kFirstBits};
  int shift_ = 64 - kFirstBits;
  size_t insertions_ = 0;
};

/// The pieces that ShortCache cannot hold, up to a limit. When its memory is full it starts afresh.
class LongCache {
 public:
  static constexpr size_t kLongestPiece = 256;

  static uint64_t hash_of(std::string_view piece, unsigned tag) {
    return hash_bytes(piece.substr(0, kLongestPiece)) ^ tag;
  }

  void prefetch_slot(uint64_t hash) const { __builtin_prefetch(&slots_[slot_of(hash)]); }
  void prefetch_record(uint64_t hash) const {
    const Slot slot = slots_[slot_of(hash)];
    __builtin_prefetch(&words_[slot.check == uint32_t(hash) ? slot.record : 0]);
  }

  /// Valid until the next insert().
  std::optional<std::span<const TokenId>> find(uint64_t hash, std::string_view piece) const;
  void insert(uint64_t hash, std::string_view piece, std::span<const TokenId> ids);

 private:
  struct Slot {
    uint32_t check;  // The hash's low half, which also tells tags apart.
    uint32_t record;
  };

  static constexpr size_t kFirstSlots = size_t{1} << 13;
  static constexpr size_t kMostSlots = size_t{1} << 18;
  static constexpr size_t kWordsPerSlot = 8;

  size_t slot_of(uint64_t hash) const { return (hash >> 32) & (slots_.size() - 1); }

  Table<Slot> slots_{kFirstSlots};
  // A record is the piece's size, the number of ids, the ids, and the piece. Word 0 stays zero.
  Table<uint32_t> words_{kFirstSlots * kWordsPerSlot};
  size_t used_ = 1;
};

}  // namespace tokmill
