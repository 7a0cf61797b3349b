#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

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
  struct Key {
    uint64_t low;
    uint64_t high;

    bool operator==(const Key& other) const {
      return ((low ^ other.low) | (high ^ other.high)) == 0;
    }
  };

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
    return {load<uint64_t>(piece) & shape.low,
            (load<uint64_t>(piece + 8) & shape.high) | shape.size};
  }
  static Key tagged(Key key, unsigned tag) { return {key.low, key.high | uint64_t{tag} << 61}; }

  static unsigned tag_of(Key key) { return unsigned(key.high >> 61); }

  /// Finds buckets. A loop keeps it in registers, until the next call of grow_if_crowded().
  struct Index {
    Bucket* buckets;
    int shift;

    Bucket* bucket_of(Key key) const {
      return buckets + ((key.low * 0x9E3779B97F4A7C15 + key.high * 0xD6E8FEB86659FD93) >> shift);
    }
  };
  Index index() { return {buckets_.data(), shift_}; }

  /// Always writes four ids, so as not to branch on their number, and returns the end of the real
  /// ones.
  static TokenId* copy_ids(const Entry& entry, TokenId* out) {
    const uint64_t last_two = load<uint64_t>(entry.ids + 2);
    store(out, load<uint64_t>(entry.ids));
    store(out + 2, last_two << 8 >> 8);
    return out + (last_two >> 56);
  }

  void insert(Bucket& bucket, Key key, std::span<const TokenId> ids);

  /// The table starts small, so that short jobs do not pay for clearing a large one.
  void grow_if_crowded();

 private:
  struct alignas(32) Shape {
    uint64_t low, high, size;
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

  static uint64_t hash_of(std::string_view piece, unsigned tag) { return hash_bytes(piece) ^ tag; }

  /// Empty if the piece is not there. Valid until the next insert().
  std::span<const TokenId> find(uint64_t hash, std::string_view piece) const;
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
