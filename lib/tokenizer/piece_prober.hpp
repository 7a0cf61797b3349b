#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/tokenizer/piece_cache.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

namespace tokmill {

/// Looks a batch of pieces up in the short cache, a row at a time. A kernel makes the row's keys
/// and asks for their buckets, and then a tight loop probes and emits. For one thread.
class PieceProber {
 public:
  /// A piece that the short cache lacks.
  struct Gap {
    PieceKey key;
    std::string_view piece;
    uint32_t index;  ///< In the batch.

    // For whoever fills it.
    bool may_be_kept = true;
    uint64_t hash = 0;
    std::span<const TokenId> ids;
  };

  /// A batch is full at this many pieces, or at as many gaps as are best encoded together.
  static constexpr size_t kBatch = 4096;
  static constexpr size_t kMostGaps = 256;
  static constexpr size_t kCapacity = kBatch + kScanRoom;

  explicit PieceProber(MakeKeys make_keys);

  void clear();
  size_t size() const { return probed_ + waiting_; }
  bool is_full() const { return size() >= kBatch || gaps_.size() >= kMostGaps; }

  /// Adds up to kScanRoom pieces that follow one another in `text`. The first starts at `from`, and
  /// its key gets `tag`. The cache must be the same for the whole batch.
  void add(KeyedLines cache, const char* text, uint32_t from, std::span<const uint32_t> ends,
           unsigned tag);
  /// Adds an id as it is.
  void add(TokenId id);

  /// Probes the pieces that still wait. What follows is valid from then until clear().
  void finish();
  /// The ids of all the hits. kPadding bytes follow them.
  std::span<const TokenId> hits() const { return {hits_.data(), hit_count_}; }
  /// How many of them come before a piece, or before the end.
  uint32_t hits_before(size_t index) const { return hits_before_[index]; }
  std::span<Gap> gaps() { return gaps_; }

 private:
  /// With this many waiting, the first buckets have come.
  static constexpr size_t kRow = 128;
  static_assert(kRow + kScanRoom + KeyedPieces::kOverrun <= KeyedPieces::kCapacity);

  void probe();

  MakeKeys make_keys_;
  size_t probed_ = 0;
  size_t hit_count_ = 0;
  Buffer<TokenId> hits_;
  std::vector<Gap> gaps_;

  size_t waiting_ = 0;
  KeyedPieces row_{};
  // An id waits as a hit in a bucket of its own.
  size_t waiting_ids_ = 0;
  ShortCache::Bucket own_buckets_[kRow]{};

  uint32_t hits_before_[kCapacity + 1]{};
};

}  // namespace tokmill
