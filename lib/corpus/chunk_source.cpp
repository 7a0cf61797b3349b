#include "lib/corpus/shard_source.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

// For each thread:
constexpr uint64_t kMemoryAhead = uint64_t{6} << 20;
constexpr uint64_t kFeedMemory = uint64_t{16} << 20;
constexpr uint64_t kDiskAhead = uint64_t{512} << 20;

/// Each may hold two files open.
size_t most_lanes(unsigned threads) { return std::min<size_t>(size_t{4} * threads, 64); }

uint64_t memory_of(const Shard& shard) {
  return shard.bytes.size() + shard.cells.size() * sizeof(Cell);
}

}  // namespace

ShardSource::ShardSource(const InputOptions& options, std::span<const Input> inputs, size_t input,
                         uint64_t offset, unsigned threads)
    : options_(options), inputs_(inputs), threads_(threads), next_input_(input) {
  add_lanes();
  if (!lanes_.empty()) lanes_.front().offset = offset;
}

void ShardSource::add_lanes() {
  while (next_input_ < inputs_.size() && lanes_.size() < most_lanes(threads_))
    lanes_.push_back({next_input_++});
}

void ShardSource::take(Shard& shard) {
  Lane& lane = lanes_.front();
  if (used_.size() < threads_) used_.push_back(std::move(shard));
  shard = std::move(lane.ready.front());
  lane.ready.pop_front();
  in_memory_ -= memory_of(shard);
  if (lane.busy || !lane.ended || !lane.ready.empty()) return;
  on_disk_ -= lane.overflow_size;
  lanes_.pop_front();
  add_lanes();
}

bool ShardSource::read(Lock& lock, Cutter* cutter) {
  constexpr size_t kMostReady = 3;
  if (lanes_.empty()) return false;
  const Lane& lane = lanes_.front();
  const bool has_enough =
      lane.ready.size() >= kMostReady || in_memory_ > 2 * kMemoryAhead * threads_;
  if (lane.busy || lane.ended || (has_shard() && has_enough)) return false;
  read_lane(lock, lanes_.begin(), cutter, false);
  return true;
}

bool ShardSource::read_ahead(Lock& lock, Cutter* cutter) {
  if (lanes_.empty() || !lanes_.front().busy) return false;
  const bool overflows = in_memory_ >= kMemoryAhead * threads_;
  const bool limits_job = reading_time_ * 10 > (Clock::now() - started_) * 9;
  if (overflows && !(limits_job && has_disk_ && on_disk_ < kDiskAhead * threads_ &&
                     in_memory_ < 2 * kMemoryAhead * threads_)) {
    return false;
  }
  auto lane = lanes_.begin();
  uint64_t feed_memory = lane->feed_memory;
  for (size_t i = 1; i < most_lanes(threads_) && ++lane != lanes_.end(); ++i) {
    // A pipe's writer may be waiting for an earlier one to be read.
    if (!inputs_[lane->input].status.is_regular) return false;
    feed_memory += lane->feed_memory;
    if (feed_memory > kFeedMemory * threads_) return false;
    if (lane->busy || lane->ended || lane->is_instant()) continue;
    read_lane(lock, lane, cutter, overflows);
    return true;
  }
  return false;
}

void ShardSource::read_lane(Lock& lock, Lanes::iterator lane, Cutter* cutter, bool overflows) {
  Shard shard;
  if (!used_.empty()) {
    shard = std::move(used_.back());
    used_.pop_back();
  }
  Feeds others;
  if (lane->is_instant()) {
    fill(*lane, shard, cutter, others);
  } else {
    const Clock::time_point start = Clock::now();
    if (started_ == Clock::time_point()) started_ = start;
    lane->busy = true;
    lock.unlock();
    fill(*lane, shard, cutter, others);
    overflows = overflows && !shard.bytes.empty();
    const bool moved = overflows && move_to_disk(*lane, shard);
    lock.lock();
    lane->busy = false;
    reading_time_ += Clock::now() - start;
    has_disk_ = has_disk_ && moved == overflows;
    if (moved) {
      on_disk_ += shard.range.size;
      used_.push_back({.bytes = std::move(shard.bytes)});
    }
  }
  lane->ended = lane->opened.feeds.empty();
  lane->feed_memory = lane->ended ? 0 : lane->opened.feeds[0]->memory();
  in_memory_ += memory_of(shard);
  lane->ready.push_back(std::move(shard));
  for (const auto after = std::next(lane); std::unique_ptr<Feed> & feed : others) {
    Lane& added = *lanes_.insert(after, {.input = lane->input, .opened = {lane->opened.format}});
    added.feed_memory = feed->memory();
    added.opened.feeds.push_back(std::move(feed));
  }
}

/// If this opens the input, `others` gets its feeds beyond the first. The last shard takes the
/// lane's feed away.
void ShardSource::fill(Lane& lane, Shard& shard, Cutter* cutter, Feeds& others) const {
  OpenedInput& opened = lane.opened;
  shard.clear();
  try {
    const bool opens = opened.feeds.empty();
    if (opens) {
      opened = open_feeds(options_, inputs_[lane.input], lane.offset);
      std::move(opened.feeds.begin() + 1, opened.feeds.end(), std::back_inserter(others));
      opened.feeds.resize(1);
    }
    if (!opened.feeds[0]->next(shard, cutter)) opened.feeds.clear();
    shard.starts_input = opens && lane.offset == 0 && inputs_[lane.input].begin == 0;
    if (shard.starts_input)
      shard.doubts.insert(shard.doubts.begin(), opened.doubts.begin(), opened.doubts.end());
  } catch (...) {
    shard.error = std::current_exception();
    opened.feeds.clear();
  }
  shard.input = lane.input;
  shard.format = opened.format;
  shard.transcoded = opened.transcoded;
}

/// False if there is no room there, which only means that less is read ahead.
bool ShardSource::move_to_disk(Lane& lane, Shard& shard) {
  try {
    if (lane.overflow == nullptr) {
      auto file = std::make_shared<const File>(File::temporary(temporary_folder()));
      if (file->is_in_memory() || file->free_space() < 8 * kDiskAhead) return false;
      lane.overflow = std::move(file);
    }
    lane.overflow->write_at(lane.overflow_size, view(shard.bytes));
  } catch (const Error&) {
    return false;
  }
  shard.range = {lane.overflow, lane.overflow_size, shard.bytes.size()};
  lane.overflow_size += shard.bytes.size();
  return true;
}

}  // namespace tokmill
