#include "lib/tokenizer/piece_cache.hpp"

#include <algorithm>

namespace tokmill {
namespace {

using Entry = ShortCache::Entry;

/// The second half of the key, in an entry that is being written. No piece has it.
constexpr uint64_t kBeingWritten = 1;

bool claim(Entry& entry) {
  uint64_t free = 0;
  // Reading first spares other cores their copies of a bucket that is full.
  return __atomic_load_n(&entry.key.second, __ATOMIC_RELAXED) == free &&
         __atomic_compare_exchange_n(&entry.key.second, &free, kBeingWritten, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

}  // namespace

bool ShortCache::insert(PieceKey key, std::span<const TokenId> ids, Local& local) {
  constexpr size_t kCountedTogether = 128;
  for (Entry& entry : bucket_of(key).entries) {
    if (entry.has(key)) return true;  // It missed twice, or on two threads.
    if (!claim(entry)) continue;
    entry.set_ids(ids);
    __atomic_store_n(&entry.key.first, key.first, __ATOMIC_RELAXED);
    __atomic_store_n(&entry.key.second, key.second, __ATOMIC_RELEASE);

    ++local.uncounted;
    if (local.uncounted < kCountedTogether) return true;
    const size_t insertions = insertions_ += local.uncounted;
    local.uncounted = 0;
    if (insertions >= buckets_.size() && !is_full()) is_full_ = true;
    return true;
  }
  return false;
}

std::shared_ptr<ShortCache> ShortCache::successor() const {
  constexpr int kGrowthBits = 3;
  constexpr int kMostBits = 19;
  auto next = std::make_shared<ShortCache>(std::min(bits_ + kGrowthBits, kMostBits));
  if (bits_ == kMostBits) return next;
  // No other thread sees it yet. A bucket's entries go to buckets that get no others.
  size_t copied = 0;
  for (const Bucket& bucket : buckets_) {
    for (const Entry& entry : bucket.entries) {
      if (__atomic_load_n(&entry.key.second, __ATOMIC_ACQUIRE) <= kBeingWritten) continue;
      Entry* entries = next->bucket_of(entry.key).entries;
      entries[entries[0].key.second != 0] = entry;
      ++copied;
    }
  }
  next->insertions_ = copied;
  return next;
}

std::optional<std::span<const TokenId>> LongCache::find(uint64_t hash,
                                                        std::string_view piece) const {
  const uint32_t* record = record_for(hash);
  if (record[0] != piece.size()) return std::nullopt;
  const std::span<const TokenId> ids(record + 2, record[1]);
  if (std::memcmp(ids.data() + ids.size(), piece.data(), piece.size()) != 0) return std::nullopt;
  return ids;
}

void LongCache::insert(uint64_t hash, std::string_view piece, std::span<const TokenId> ids,
                       Local& local) {
  constexpr size_t kClaimedTogether = 2048;
  const size_t size = 2 + ids.size() + (piece.size() + 3) / 4;
  if (piece.size() > kLongestPiece || size > kClaimedTogether) return;
  if (local.next + size > local.end) {
    if (is_full()) return;
    const size_t end = claimed_ += kClaimedTogether;
    if (end + kPadding > words_.size()) {
      is_full_ = true;
      return;
    }
    local = {end - kClaimedTogether, end};
  }
  uint32_t* record = &words_[local.next];
  record[0] = uint32_t(piece.size());
  record[1] = uint32_t(ids.size());
  std::memcpy(std::copy(ids.begin(), ids.end(), record + 2), piece.data(), piece.size());
  __atomic_store_n(&slots_[place_of(hash)], local.next << 32 | uint32_t(hash), __ATOMIC_RELEASE);
  local.next += size;
}

std::shared_ptr<LongCache> LongCache::successor() const {
  constexpr size_t kMostSlots = size_t{1} << 19;
  return std::make_shared<LongCache>(std::min(slots_.size() * 8, kMostSlots));
}

}  // namespace tokmill
