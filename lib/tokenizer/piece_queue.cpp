#include "lib/tokenizer/piece_queue.hpp"

#include <cassert>

namespace tokmill {
namespace {

/// Keys carry a tag for what the bytes alone do not say. It is 0 for the commonest case.
constexpr unsigned kContinuedTag = 0;
constexpr unsigned kSegmentTag = 1;
constexpr unsigned kDocumentTag = 2;

constexpr unsigned tag_of(Start start) {
  if (start == Start::kContinued) return kContinuedTag;
  return start == Start::kSegment ? kSegmentTag : kDocumentTag;
}

constexpr Start start_of(unsigned tag) {
  if (tag == kContinuedTag) return Start::kContinued;
  return tag == kSegmentTag ? Start::kSegment : Start::kDocument;
}

/// Copies whole blocks, so that most stretches take no branch on their length. It reads and writes
/// up to kPadding bytes too many.
TokenId* copy_in_blocks(std::span<const TokenId> ids, TokenId* to) {
  constexpr size_t kBlock = kPadding / sizeof(TokenId);
  for (size_t i = 0; i < ids.size(); i += kBlock) std::memcpy(to + i, &ids[i], kPadding);
  return to + ids.size();
}

}  // namespace

void PieceQueue::begin(Buffer<TokenId>& ids, std::vector<size_t>& marks) {
  assert(ids.empty() && marks.empty());
  ids_ = &ids;
  marks_ = &marks;
  marked_.clear();
  prober_.clear();
}

void PieceQueue::add(const char* text, uint32_t from, std::span<const uint32_t> ends, Start start) {
  prober_.add(short_cache_.get().lines(), text, from, ends, tag_of(start));
  if (prober_.is_full()) flush();
}

void PieceQueue::add(TokenId id) {
  prober_.add(id);
  if (prober_.is_full()) flush();
}

void PieceQueue::flush() {
  assert(ids_ != nullptr && "begin() comes first");
  const size_t ids_before = ids_->size();
  prober_.finish();
  if (!prober_.gaps().empty()) fill_gaps();
  splice_gaps();
  write_marks(ids_before);
  prober_.clear();
  misses_.ids.recycle();
  repeated_misses_.ids.recycle();
  short_cache_.update();
  long_cache_.update();
}

void PieceQueue::finish() {
  flush();
  short_cache_.release();
  long_cache_.release();
}

void PieceQueue::fill_gaps() {
  // Each loop asks for the memory that the next one reads.
  const LongCache& long_cache = long_cache_.get();
  for (Gap& gap : prober_.gaps()) {
    gap.hash = LongCache::hash_of(gap.piece, gap.key.tag());
    long_cache.prefetch_slot(gap.hash);
  }
  for (const Gap& gap : prober_.gaps()) long_cache.prefetch_record(gap.hash);
  missed_.clear();
  repeats_.clear();
  for (Gap& gap : prober_.gaps()) {
    if (const auto known = long_cache.find(gap.hash, gap.piece)) {
      gap.ids = *known;
    } else {
      sort_out(gap);
    }
  }
  encode_missed(misses_);

  // A repeat is as good as a hit, unless the ids were not to be cached.
  missed_.clear();
  for (const auto [gap, original] : repeats_) {
    gap->ids = original->ids;
    if (!original->may_be_kept) missed_.push_back(gap);
  }
  encode_missed(repeated_misses_);
}

/// New words come in bursts, so many of a batch's misses are alike.
void PieceQueue::sort_out(Gap& gap) {
  uint16_t& guess = missed_by_hash_[gap.hash % missed_by_hash_.size()];
  const Gap* original = guess < missed_.size() ? missed_[guess] : nullptr;
  // Equal pieces with different tags differ in their hashes.
  if (original != nullptr && original->hash == gap.hash && original->piece == gap.piece) {
    repeats_.push_back({&gap, original});
  } else {
    guess = uint16_t(missed_.size());
    missed_.push_back(&gap);
  }
}

void PieceQueue::encode_missed(Misses& misses) {
  if (missed_.empty()) return;
  misses.clear();
  for (const Gap* gap : missed_) {
    misses.pieces.push_back(gap->piece);
    misses.starts.push_back(start_of(gap->key.tag()));
    misses.leads.push_back(leads_[gap->index]);
  }
  encode_(misses);
  for (const size_t i : misses.not_to_keep) missed_[i]->may_be_kept = false;
  size_t begin = 0;
  for (size_t i = 0; i < missed_.size(); ++i) {
    missed_[i]->ids = {misses.ids.data() + begin, misses.ends[i] - begin};
    begin = misses.ends[i];
    if (missed_[i]->may_be_kept) remember(*missed_[i]);
  }
}

void PieceQueue::remember(const Gap& gap) {
  const bool is_short =
      gap.piece.size() <= PieceKey::kLongestPiece && gap.ids.size() <= ShortCache::kMostIds;
  if (is_short && short_cache_.get().insert(gap.key, gap.ids, short_cache_.local())) return;
  long_cache_.get().insert(gap.hash, gap.piece, gap.ids, long_cache_.local());
}

void PieceQueue::splice_gaps() {
  const std::span<const TokenId> hits = prober_.hits();
  size_t size = hits.size();
  for (const Gap& gap : prober_.gaps()) size += gap.ids.size();
  TokenId* to = ids_->room_for(size);
  size_t copied = 0;
  for (const Gap& gap : prober_.gaps()) {
    const size_t before = prober_.hits_before(gap.index);
    to = copy_in_blocks(hits.subspan(copied, before - copied), to);
    to = copy_in_blocks(gap.ids, to);
    copied = before;
  }
  ids_->set_end(copy_in_blocks(hits.subspan(copied), to));
}

void PieceQueue::write_marks(size_t ids_before) {
  const std::span<const Gap> gaps = prober_.gaps();
  auto gap = gaps.begin();
  for (const uint32_t index : marked_) {
    for (; gap != gaps.end() && gap->index < index; ++gap) ids_before += gap->ids.size();
    marks_->push_back(ids_before + prober_.hits_before(index));
  }
  marked_.clear();
}

}  // namespace tokmill
