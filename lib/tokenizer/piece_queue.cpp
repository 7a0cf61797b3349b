#include "lib/tokenizer/piece_queue.hpp"

namespace tokmill {
namespace {

/// Keys carry a tag for what the bytes alone do not say. It is 0 for the commonest case.
constexpr unsigned tag_of(Start start) { return unsigned(Start::kContinued) - unsigned(start); }
constexpr Start start_of(unsigned tag) { return Start(unsigned(Start::kContinued) - tag); }
constexpr unsigned kIdTag = 3;

}  // namespace

void PieceQueue::begin(Buffer<TokenId>& ids, std::vector<size_t>& marks) {
  ids_ = &ids;
  marks_ = &marks;
  marked_.clear();
  size_ = 0;
}

void PieceQueue::add(const char* text, uint32_t from, std::span<const uint32_t> ends, Start start) {
  const ShortCache::Index index = short_cache_.index();
  Pending* pending = pending_ + size_;
  uint32_t* sizes = sizes_ + size_;
  for (const uint32_t end : ends) {
    const ShortCache::Key key = ShortCache::key_of(text + from, end - from);
    ShortCache::Bucket* bucket = index.bucket_of(key);
    __builtin_prefetch(bucket);
    *pending++ = {key, bucket, text + from};
    *sizes++ = end - from;
    from = end;
  }
  if (start != Start::kContinued) {
    Pending& first = pending_[size_];
    first.key = ShortCache::tagged(first.key, tag_of(start));
    first.bucket = index.bucket_of(first.key);
    __builtin_prefetch(first.bucket);
  }
  size_ += ends.size();
  if (size_ >= kBatch) flush();
}

void PieceQueue::add(TokenId id) {
  const ShortCache::Key key = ShortCache::tagged({id, 0}, kIdTag);
  pending_[size_++] = {key, short_cache_.index().bucket_of(key), nullptr};
  if (size_ >= kBatch) flush();
}

void PieceQueue::flush() {
  const size_t size = size_;
  TokenId* out = ids_->room_for(size * ShortCache::kMostIds);
  const TokenId* first = ids_->data();
  for (size_t i = 0; i < size; ++i) {
    ids_before_[i] = size_t(out - first);
    const ShortCache::Key key = pending_[i].key;
    const ShortCache::Entry* entry = pending_[i].bucket->entries;
    entry += entry->key != key;
    if (entry->key == key) [[likely]] {
      out = ShortCache::copy_ids(*entry, out);
    } else {
      ids_->set_end(out);
      encode_miss(i);
      out = ids_->room_for((size - i) * ShortCache::kMostIds);
      first = ids_->data();
    }
  }
  ids_->set_end(out);
  ids_before_[size] = ids_->size();
  for (const uint32_t index : marked_) marks_->push_back(ids_before_[index]);
  marked_.clear();
  size_ = 0;
  short_cache_.grow_if_crowded();
}

[[gnu::noinline]] void PieceQueue::encode_miss(size_t index) {
  const auto& [key, bucket, text] = pending_[index];
  Buffer<TokenId>& ids = *ids_;
  const size_t before = ids.size();
  if (text == nullptr) {
    ids.push_back(TokenId(key.low));
    return short_cache_.insert(*bucket, key, {&ids[before], 1});
  }
  const std::string_view piece(text, sizes_[index]);
  const unsigned tag = ShortCache::tag_of(key);
  if (piece.size() > LongCache::kLongestPiece) {
    encode_(piece, start_of(tag), ids);
    return;
  }
  const uint64_t hash = LongCache::hash_of(piece, tag);
  if (const auto known = long_cache_.find(hash, piece); !known.empty()) return ids.append(known);
  if (!encode_(piece, start_of(tag), ids)) return;
  const std::span<const TokenId> made(ids.data() + before, ids.end());
  if (piece.size() <= ShortCache::kLongestPiece && made.size() <= ShortCache::kMostIds) {
    short_cache_.insert(*bucket, key, made);
  } else {
    long_cache_.insert(hash, piece, made);
  }
}

}  // namespace tokmill
