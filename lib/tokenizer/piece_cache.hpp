#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "formats/base/bytes.hpp"
#include "formats/tokenizer/vocabulary.hpp"
#include "lib/os/table.hpp"
#include "lib/tokenizer/generations.hpp"
#include "lib/tokenizer/pretokenize/piece_keys.hpp"

/// The ids of pieces that any thread has encoded. All methods are safe from several threads.
namespace tokmill {

/// Pieces of up to 15 bytes with up to four ids, which is nearly all of them. A lookup reads one
/// cache line, which has room for two. The commonest pieces come first, and so get a place.
class ShortCache {
 public:
  static constexpr size_t kMostIds = 4;

  /// It is written once, and the second half of the key comes last.
  struct Entry {
    PieceKey key;
    TokenId ids[kMostIds];  ///< The top byte of the last holds how many of them are unused.

    bool has(PieceKey wanted) const {
      return __atomic_load_n(&key.second, __ATOMIC_ACQUIRE) == wanted.second &&
             __atomic_load_n(&key.first, __ATOMIC_RELAXED) == wanted.first;
    }

    void set_ids(std::span<const TokenId> used) {
      ids[kMostIds - 1] = TokenId(kMostIds - used.size()) << 24;
      std::copy(used.begin(), used.end(), ids);
    }
    /// Always writes four ids, so as not to branch on their number, which it returns.
    size_t copy_ids(TokenId* out) const {
      const size_t unused = ids[kMostIds - 1] >> 24;
      std::memcpy(out, ids, sizeof(ids));
      return kMostIds - unused;
    }
  };

  struct alignas(64) Bucket {
    Entry entries[2];
  };
  static_assert(sizeof(Bucket) == 1 << KeyedLines::kLineBits);

  struct Local {
    size_t uncounted = 0;  ///< Insertions. Counting each at once would make the threads queue up.
  };

  /// The first is small, so that short jobs do not pay for clearing a large one.
  explicit ShortCache(int bits = 12) : buckets_(size_t{1} << bits), bits_(bits) {}

  KeyedLines lines() { return {reinterpret_cast<char*>(buckets_.data()), 64 - bits_}; }
  Bucket& bucket_of(PieceKey key) {
    return buckets_[lines().offset_of(key.first, key.second) / sizeof(Bucket)];
  }

  /// False if the key's bucket has no room.
  bool insert(PieceKey key, std::span<const TokenId> ids, Local& local);

  bool is_full() const { return is_full_.load(std::memory_order_relaxed); }
  /// A larger one with the same entries. The largest is followed by an empty one, which lets the
  /// cache follow a corpus whose words change.
  std::shared_ptr<ShortCache> successor() const;

 private:
  Table<Bucket> buckets_;
  int bits_;
  std::atomic<bool> is_full_ = false;
  alignas(64) std::atomic<size_t> insertions_ = 0;
};

/// The pieces that ShortCache cannot hold, up to a limit.
class LongCache {
 public:
  static constexpr size_t kLongestPiece = 256;

  /// The words that a thread has claimed for its next records.
  struct Local {
    size_t next = 0;
    size_t end = 0;
  };

  explicit LongCache(size_t slots = size_t{1} << 13)
      : slots_(slots), words_(slots * kWordsPerSlot) {}

  static uint64_t hash_of(std::string_view piece, unsigned tag) {
    return hash_bytes(piece.substr(0, kLongestPiece)) ^ tag;
  }

  void prefetch_slot(uint64_t hash) const { __builtin_prefetch(&slots_[place_of(hash)]); }
  void prefetch_record(uint64_t hash) const { __builtin_prefetch(record_for(hash)); }

  /// Valid as long as the cache. kPadding bytes follow the ids.
  std::optional<std::span<const TokenId>> find(uint64_t hash, std::string_view piece) const;
  void insert(uint64_t hash, std::string_view piece, std::span<const TokenId> ids, Local& local);

  bool is_full() const { return is_full_.load(std::memory_order_relaxed); }
  /// An empty one, which is larger up to a limit.
  std::shared_ptr<LongCache> successor() const;

 private:
  static constexpr size_t kWordsPerSlot = 8;

  size_t place_of(uint64_t hash) const { return (hash >> 32) & (slots_.size() - 1); }
  /// The empty record if the slot is another hash's.
  const uint32_t* record_for(uint64_t hash) const {
    const uint64_t slot = __atomic_load_n(&slots_[place_of(hash)], __ATOMIC_ACQUIRE);
    return &words_[uint32_t(slot) == uint32_t(hash) ? slot >> 32 : 0];
  }

  // A slot has its record's place above the hash's low half, which also tells tags apart.
  Table<uint64_t> slots_;
  // A record is the piece's size, the number of ids, the ids, and the piece. Word 0 stays zero.
  Table<uint32_t> words_;
  std::atomic<bool> is_full_ = false;
  alignas(64) std::atomic<size_t> claimed_ = 1;
};

/// Of one tokenizer, under one treatment of special tokens.
struct PieceCaches {
  Generations<ShortCache> short_pieces;
  Generations<LongCache> long_pieces;
  Generations<LongCache> close_calls;  ///< Of Unigram, by a fragment with its lead.
};

}  // namespace tokmill
