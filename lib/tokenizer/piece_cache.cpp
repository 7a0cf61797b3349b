#include "lib/tokenizer/piece_cache.hpp"

#include <algorithm>
#include <utility>

namespace tokmill {

constinit const std::array<ShortCache::Shape, ShortCache::kLongestPiece + 2> ShortCache::kShapes =
    [] {
      std::array<Shape, kLongestPiece + 2> shapes{};
      for (size_t size = 0; size < shapes.size(); ++size) {
        shapes[size].size[15] = uint8_t(size);
        for (size_t i = 0; i < size && size <= kLongestPiece; ++i) shapes[size].mask[i] = 0xFF;
      }
      return shapes;
    }();

void ShortCache::insert(Bucket& bucket, Key key, std::span<const TokenId> ids) {
  if (same(bucket.entries[0].key, key)) return;  // It missed twice in one batch.
  Entry entry{.key = key};
  std::copy(ids.begin(), ids.end(), entry.ids);
  entry.ids[kMostIds - 1] |= TokenId(ids.size()) << 24;
  bucket.entries[1] = std::exchange(bucket.entries[0], entry);
  ++insertions_;
}

void ShortCache::grow_if_crowded() {
  constexpr int kGrowthBits = 3;
  if (insertions_ < buckets_.size() || 64 - shift_ >= kLastBits) return;
  const Table<Bucket> old = std::exchange(buckets_, Table<Bucket>(buckets_.size() << kGrowthBits));
  shift_ -= kGrowthBits;
  for (const Bucket& bucket : old) {
    for (const Entry& entry : {bucket.entries[1], bucket.entries[0]}) {
      if (same(entry.key, Key{})) continue;
      Entry* entries = index().bucket_of(entry.key)->entries;
      entries[1] = std::exchange(entries[0], entry);
    }
  }
}

std::optional<std::span<const TokenId>> LongCache::find(uint64_t hash,
                                                        std::string_view piece) const {
  const Slot slot = slots_[slot_of(hash)];
  if (slot.check != uint32_t(hash)) return std::nullopt;
  const uint32_t* record = &words_[slot.record];
  if (record[0] != piece.size()) return std::nullopt;
  const std::span<const TokenId> ids(record + 2, record[1]);
  if (std::memcmp(ids.data() + ids.size(), piece.data(), piece.size()) != 0) return std::nullopt;
  return ids;
}

void LongCache::insert(uint64_t hash, std::string_view piece, std::span<const TokenId> ids) {
  const size_t size = 2 + ids.size() + (piece.size() + 3) / 4;
  if (piece.size() > kLongestPiece || size >= kFirstSlots) return;
  if (used_ + size > words_.size()) {
    if (slots_.size() < kMostSlots) {
      slots_ = Table<Slot>(std::min(slots_.size() * 8, kMostSlots));
      words_ = Table<uint32_t>(slots_.size() * kWordsPerSlot);
    } else {
      std::fill(slots_.begin(), slots_.end(), Slot{});
    }
    used_ = 1;
  }
  uint32_t* record = &words_[used_];
  record[0] = uint32_t(piece.size());
  record[1] = uint32_t(ids.size());
  std::memcpy(std::copy(ids.begin(), ids.end(), record + 2), piece.data(), piece.size());
  slots_[slot_of(hash)] = {uint32_t(hash), uint32_t(used_)};
  used_ += size;
}

}  // namespace tokmill
