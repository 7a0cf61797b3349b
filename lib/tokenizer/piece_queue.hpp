#pragma once

#include <functional>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/match/text.hpp"
#include "lib/pretokenize/scanner.hpp"
#include "lib/tokenizer/piece_cache.hpp"

namespace tokmill {

/// The hot path from pieces to ids. Pieces wait in a batch, across documents: one tight loop makes
/// their keys and prefetches their buckets, and a later one probes and emits. For one thread.
class PieceQueue {
 public:
  /// Appends the ids of a piece that the caches lack, and says whether they may be cached.
  using EncodePiece =
      std::function<bool(std::string_view piece, Start start, Buffer<TokenId>& ids)>;

  explicit PieceQueue(EncodePiece encode) : encode_(std::move(encode)) {}

  /// Drops whatever waits, and sends later results to `ids` and `marks`.
  void begin(Buffer<TokenId>& ids, std::vector<size_t>& marks);

  /// Queues up to kScanRoom pieces that follow one another in `text`, the first at `from`. The text
  /// must live until the next flush. `start` is what EncodePiece will hear of the first piece.
  void add(const char* text, uint32_t from, std::span<const uint32_t> ends,
           Start start = Start::kContinued);
  /// Queues an id as it is.
  void add(TokenId id);
  /// Has the number of ids up to here appended to `marks`.
  void mark() { marked_.push_back(uint32_t(size_)); }

  void flush();

 private:
  struct Pending {
    ShortCache::Key key;
    ShortCache::Bucket* bucket;
    const char* text;  // Null for an id, which the key then holds.
  };

  static constexpr size_t kBatch = 128;
  static constexpr size_t kCapacity = kBatch + kScanRoom;

  void encode_miss(size_t index);

  EncodePiece encode_;
  ShortCache short_cache_;
  LongCache long_cache_;
  Buffer<TokenId>* ids_ = nullptr;
  std::vector<size_t>* marks_ = nullptr;
  std::vector<uint32_t> marked_;
  size_t size_ = 0;
  Pending pending_[kCapacity]{};
  uint32_t sizes_[kCapacity]{};
  size_t ids_before_[kCapacity + 1]{};
};

}  // namespace tokmill
