#pragma once

#include <functional>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/tokenizer/match/text.hpp"
#include "lib/tokenizer/piece_prober.hpp"

namespace tokmill {

/// The pieces of a batch that the caches lack, and room for their ids.
struct Misses {
  std::vector<std::string_view> pieces;
  std::vector<Start> starts;
  std::vector<uint8_t> leads;  ///< As they were queued.

  Buffer<TokenId> ids;
  Buffer<size_t> ends;              ///< In `ids`, for each piece.
  std::vector<size_t> not_to_keep;  ///< The pieces whose ids must not be cached.

  void clear() {
    pieces.clear();
    starts.clear();
    leads.clear();
    ids.clear();
    ends.clear();
    not_to_keep.clear();
  }
};

/// The hot path from pieces to ids. Pieces go through a PieceProber in batches, across documents.
/// The gaps of a batch are sought in the long cache. What that lacks too is encoded together, so
/// that the waits for memory overlap, and spliced in. For one thread.
class PieceQueue {
 public:
  /// `encode` fills in the ids and ends.
  PieceQueue(PieceCaches& caches, MakeKeys make_keys, std::function<void(Misses&)> encode)
      : encode_(std::move(encode)),
        short_cache_(caches.short_pieces),
        long_cache_(caches.long_pieces),
        prober_(make_keys) {}

  /// Drops whatever waits, and sends later results to `ids` and `marks`.
  void begin(Buffer<TokenId>& ids, std::vector<size_t>& marks);

  /// Queues up to kScanRoom pieces that follow one another in `text`, the first at `from`. The text
  /// must live until the next flush. `start` is what a miss will say of the first piece.
  void add(const char* text, uint32_t from, std::span<const uint32_t> ends,
           Start start = Start::kContinued);
  /// Where to say, for each piece that is queued next, how many bytes before it bear on its ids.
  uint8_t* next_leads() { return leads_ + prober_.size(); }
  /// Queues an id as it is.
  void add(TokenId id);
  /// Has the number of ids up to here appended to `marks`.
  void mark() { marked_.push_back(uint32_t(prober_.size())); }

  void flush();
  /// The same, for a thread that may now be idle.
  void finish();

 private:
  using Gap = PieceProber::Gap;

  /// A gap whose piece has missed before in the batch.
  struct Repeat {
    Gap* gap;
    const Gap* original;
  };

  void fill_gaps();
  void sort_out(Gap& gap);
  /// Fills the `missed_` gaps with ids that live in `misses`, and caches them.
  void encode_missed(Misses& misses);
  void remember(const Gap& gap);
  void splice_gaps();
  void write_marks(size_t ids_before);

  std::function<void(Misses&)> encode_;
  // Each changes only while no piece waits.
  Generations<ShortCache>::Hold short_cache_;
  Generations<LongCache>::Hold long_cache_;
  Buffer<TokenId>* ids_ = nullptr;
  std::vector<size_t>* marks_ = nullptr;
  std::vector<uint32_t> marked_;
  std::vector<Gap*> missed_;
  std::vector<Repeat> repeats_;
  std::array<uint16_t, 1024> missed_by_hash_{};  // Guesses at places in `missed_`.
  Misses misses_;
  Misses repeated_misses_;

  PieceProber prober_;
  uint8_t leads_[PieceProber::kCapacity + 1]{};
};

}  // namespace tokmill
