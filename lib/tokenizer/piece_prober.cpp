#include "lib/tokenizer/piece_prober.hpp"

#include <cassert>

namespace tokmill {

PieceProber::PieceProber(MakeKeys make_keys) : make_keys_(make_keys) {
  hits_.reserve(kCapacity * ShortCache::kMostIds);
}

void PieceProber::clear() {
  probed_ = 0;
  hit_count_ = 0;
  gaps_.clear();
  waiting_ = 0;
  waiting_ids_ = 0;
}

void PieceProber::add(KeyedLines cache, const char* text, uint32_t from,
                      std::span<const uint32_t> ends, unsigned tag) {
  assert(!ends.empty() && ends.size() <= kScanRoom && !is_full());
  uint32_t bounds[1 + kScanRoom + KeyedPieces::kOverrun];
  bounds[0] = from;
  uint32_t* spare = std::copy(ends.begin(), ends.end(), bounds + 1);
  std::fill_n(spare, KeyedPieces::kOverrun, ends.back());
  make_keys_(text, bounds, ends.size(), cache, row_, waiting_);
  if (tag != 0) {
    row_.seconds[waiting_] |= uint64_t{tag} << PieceKey::kTagShift;
    row_.lines[waiting_] =
        cache.lines + cache.offset_of(row_.firsts[waiting_], row_.seconds[waiting_]);
    __builtin_prefetch(row_.lines[waiting_]);
  }
  waiting_ += ends.size();
  if (waiting_ >= kRow) probe();
}

void PieceProber::add(TokenId id) {
  assert(!is_full());
  ShortCache::Bucket& bucket = own_buckets_[waiting_ids_];
  ++waiting_ids_;
  bucket.entries[0].set_ids({&id, 1});
  // The entry's key is zero.
  row_.firsts[waiting_] = 0;
  row_.seconds[waiting_] = 0;
  row_.lines[waiting_] = reinterpret_cast<char*>(&bucket);
  ++waiting_;
  if (waiting_ >= kRow) probe();
}

void PieceProber::finish() {
  probe();
  hits_before_[probed_] = uint32_t(hit_count_);
}

void PieceProber::probe() {
  // The stores of the loop would keep the members in memory.
  const size_t size = waiting_;
  size_t hit_count = hit_count_;
  TokenId* const hits = hits_.data();
  uint32_t* const hits_before = hits_before_ + probed_;
  uint16_t lacking[KeyedPieces::kCapacity];
  size_t lacking_count = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < size; ++i) {
    const auto& [first, second] = reinterpret_cast<ShortCache::Bucket*>(row_.lines[i])->entries;
    const PieceKey key{row_.firsts[i], row_.seconds[i]};
    hits_before[i] = uint32_t(hit_count);
    if (first.has(key)) [[likely]] {
      hit_count += first.copy_ids(hits + hit_count);
    } else if (second.has(key)) {
      hit_count += second.copy_ids(hits + hit_count);
    } else {
      lacking[lacking_count] = uint16_t(i);
      ++lacking_count;
    }
  }
  for (const size_t i : std::span(lacking, lacking_count)) {
    Gap& gap = gaps_.emplace_back();
    gap.key = {row_.firsts[i], row_.seconds[i]};
    gap.piece = {row_.texts[i], row_.sizes[i]};
    gap.index = uint32_t(probed_ + i);
  }
  hit_count_ = hit_count;
  probed_ += size;
  waiting_ = 0;
  waiting_ids_ = 0;
}

}  // namespace tokmill
