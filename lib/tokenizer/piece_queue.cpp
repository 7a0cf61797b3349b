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
  const size_t first = size_;
  size_t i = first;
  for (const uint32_t end : ends) {
    const ShortCache::Key key = ShortCache::key_of(text + from, end - from);
    ShortCache::Bucket* bucket = index.bucket_of(key);
    __builtin_prefetch(bucket);
    keys_[i] = key;
    buckets_[i] = bucket;
    texts_[i] = text + from;
    sizes_[i++] = end - from;
    from = end;
  }
  if (start != Start::kContinued) {
    keys_[first] = ShortCache::tagged(keys_[first], tag_of(start));
    buckets_[first] = index.bucket_of(keys_[first]);
    __builtin_prefetch(buckets_[first]);
  }
  size_ = i;
  if (size_ >= kBatch) flush();
}

void PieceQueue::add(TokenId id) {
  keys_[size_] = ShortCache::tagged(ShortCache::Key{id, 0}, kIdTag);
  buckets_[size_] = short_cache_.index().bucket_of(keys_[size_]);
  texts_[size_] = nullptr;
  sizes_[size_] = id;
  if (++size_ >= kBatch) flush();
}

void PieceQueue::flush() {
  size_t before = ids_->size();
  emit_hits();
  if (!gaps_.empty()) {
    fill_gaps();
    splice_gaps();
    remember_misses();
  }
  auto gap = gaps_.begin();
  for (const uint32_t index : marked_) {
    for (; gap != gaps_.end() && gap->index < index; ++gap) before += gap->ids.size();
    marks_->push_back(before + hits_before_[index]);
  }
  marked_.clear();
  misses_.ids.recycle();
  size_ = 0;
}

void PieceQueue::emit_hits() {
  const size_t size = size_;
  TokenId* out = ids_->room_for(size * ShortCache::kMostIds);
  uint32_t count = 0;
  gaps_.clear();
  for (size_t i = 0; i < size; ++i) {
    hits_before_[i] = count;
    const ShortCache::Entry* entry = buckets_[i]->entries;
    entry += !ShortCache::same(entry->key, keys_[i]);
    if (ShortCache::same(entry->key, keys_[i])) [[likely]] {
      count += ShortCache::copy_ids(*entry, out + count);
    } else {
      gaps_.push_back({i});
    }
  }
  hits_before_[size] = count;
  ids_->set_end(out + count);
}

/// Each loop asks for the memory that the next one reads.
void PieceQueue::fill_gaps() {
  for (Gap& gap : gaps_) {
    if (texts_[gap.index] == nullptr) continue;
    gap.hash = LongCache::hash_of(piece(gap.index), ShortCache::tag_of(keys_[gap.index]));
    long_cache_.prefetch_slot(gap.hash);
  }
  for (const Gap& gap : gaps_) long_cache_.prefetch_record(gap.hash);

  missed_.clear();
  misses_.pieces.clear();
  misses_.starts.clear();
  misses_.leads.clear();
  for (Gap& gap : gaps_) {
    if (texts_[gap.index] == nullptr) {
      gap.ids = {&sizes_[gap.index], 1};
      short_cache_.insert(*buckets_[gap.index], keys_[gap.index], gap.ids);
    } else if (const auto known = long_cache_.find(gap.hash, piece(gap.index))) {
      gap.ids = *known;
    } else {
      missed_.push_back(&gap);
      misses_.pieces.push_back(piece(gap.index));
      misses_.starts.push_back(start_of(ShortCache::tag_of(keys_[gap.index])));
      misses_.leads.push_back(leads_[gap.index]);
    }
  }
  misses_.ids.clear();
  misses_.ends.clear();
  misses_.not_to_keep.clear();
  if (!missed_.empty()) encode_(misses_);
  for (size_t i = 0, begin = 0; i < missed_.size(); begin = misses_.ends[i++]) {
    missed_[i]->ids = {misses_.ids.data() + begin, misses_.ends[i] - begin};
  }
}

/// From the back, so that each hit moves once.
void PieceQueue::splice_gaps() {
  size_t added = 0;
  for (const Gap& gap : gaps_) added += gap.ids.size();
  TokenId* hits_end = ids_->room_for(added);
  TokenId* hits = hits_end - hits_before_[size_];
  TokenId* to = hits_end + added;
  ids_->set_end(to);
  for (auto gap = gaps_.rbegin(); gap != gaps_.rend(); ++gap) {
    TokenId* after_gap = hits + hits_before_[gap->index];
    to = std::copy_backward(after_gap, std::exchange(hits_end, after_gap), to);
    to = std::copy_backward(gap->ids.begin(), gap->ids.end(), to);
  }
}

void PieceQueue::remember_misses() {
  for (const size_t i : misses_.not_to_keep) missed_[i] = nullptr;
  for (const Gap* gap : missed_) {
    if (gap == nullptr) continue;
    if (sizes_[gap->index] <= ShortCache::kLongestPiece &&
        gap->ids.size() <= ShortCache::kMostIds) {
      short_cache_.insert(*buckets_[gap->index], keys_[gap->index], gap->ids);
    } else {
      long_cache_.insert(gap->hash, piece(gap->index), gap->ids);
    }
  }
  short_cache_.grow_if_crowded();
}

}  // namespace tokmill
