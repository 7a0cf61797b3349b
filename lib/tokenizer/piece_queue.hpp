#pragma once

#include <functional>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/match/text.hpp"
#include "lib/pretokenize/scanner.hpp"
#include "lib/tokenizer/piece_cache.hpp"

namespace tokmill {

/// The pieces of a batch that the caches lack, and room for their ids.
struct Misses {
  std::vector<std::string_view> pieces;
  std::vector<Start> starts;
  std::vector<uint8_t> leads;  ///< As they were queued.

  Buffer<TokenId> ids;
  Buffer<size_t> ends;              ///< In `ids`, for each piece.
  std::vector<size_t> not_to_keep;  ///< The pieces whose ids must not be cached.
};

/// The hot path from pieces to ids. Pieces wait in a batch, across documents: one tight loop makes
/// their keys and prefetches their buckets, and a later one probes and emits. The misses are then
/// encoded together, so that their waits for memory overlap, and spliced in. For one thread.
class PieceQueue {
 public:
  /// `encode` fills in the ids and ends.
  explicit PieceQueue(std::function<void(Misses&)> encode) : encode_(std::move(encode)) {}

  /// Drops whatever waits, and sends later results to `ids` and `marks`.
  void begin(Buffer<TokenId>& ids, std::vector<size_t>& marks);

  /// Queues up to kScanRoom pieces that follow one another in `text`, the first at `from`. The text
  /// must live until the next flush. `start` is what a miss will say of the first piece.
  void add(const char* text, uint32_t from, std::span<const uint32_t> ends,
           Start start = Start::kContinued);
  /// Where to say, for each piece that is queued next, how many bytes before it bear on its ids.
  uint8_t* next_leads() { return leads_ + size_; }
  /// Queues an id as it is.
  void add(TokenId id);
  /// Has the number of ids up to here appended to `marks`.
  void mark() { marked_.push_back(uint32_t(size_)); }

  void flush();

 private:
  /// A piece that the short cache lacks, and whose ids are not in the output yet.
  struct Gap {
    size_t index;
    uint64_t hash;
    std::span<const TokenId> ids;
  };

  static constexpr size_t kBatch = 384;
  static constexpr size_t kCapacity = kBatch + kScanRoom;

  std::string_view piece(size_t index) const { return {texts_[index], sizes_[index]}; }
  void emit_hits();
  void fill_gaps();
  void splice_gaps();
  void remember_misses();

  std::function<void(Misses&)> encode_;
  ShortCache short_cache_;
  LongCache long_cache_;
  Buffer<TokenId>* ids_ = nullptr;
  std::vector<size_t>* marks_ = nullptr;
  std::vector<uint32_t> marked_;
  std::vector<Gap> gaps_;
  std::vector<Gap*> missed_;
  Misses misses_;

  size_t size_ = 0;
  ShortCache::Key keys_[kCapacity]{};
  ShortCache::Bucket* buckets_[kCapacity]{};
  const char* texts_[kCapacity]{};  // Null for an id, which `sizes_` then holds.
  uint32_t sizes_[kCapacity]{};
  uint8_t leads_[kCapacity]{};
  uint32_t hits_before_[kCapacity + 1]{};  // How many ids the hits before each piece gave.
};

}  // namespace tokmill
