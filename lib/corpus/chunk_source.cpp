#include "lib/corpus/chunk_source.hpp"

#include <cassert>

#include "lib/os/limits.hpp"

namespace tokmill {
namespace {

uint64_t memory_of(const OpenedInput& opened) {
  return opened.compression.memory + opened.feeds[0]->memory();
}

}  // namespace

ChunkSource::ChunkSource(const InputOptions& options, std::span<const Input> inputs, size_t input,
                         ReadPoint start, unsigned threads, Open open)
    : options_(options),
      inputs_(inputs),
      open_(std::move(open)),
      // Each may hold two files open, and the job needs some too.
      most_lanes_(std::max<uint64_t>(1, most_open_files() / 4)),
      most_memory_((uint64_t{64} + 3 * uint64_t{threads} / 2) << 20) {
  for (const Input& each : inputs) size_per_thread_ += each.status.size / threads;
  add_input(input, start);
}

void ChunkSource::add_input(size_t number, ReadPoint start) {
  next_input_ = number + 1;
  if (number >= inputs_.size()) return;
  const Input& input = inputs_[number];
  // To find the end of a frame costs a read for each of its blocks. That is worth much only for a
  // file which would otherwise hold up the whole job, and whose reads are cheap.
  const bool is_worth_much = input.status.size > size_per_thread_ && input.remote == nullptr;
  const uint64_t longest_frame = uint64_t{is_worth_much ? 256U : 8U} << 20;
  const auto open = [this, &input, start, longest_frame] {
    return open_(options_, input, start, longest_frame);
  };
  lanes_.push_back(
      {.next = {number}, .open = open, .starts_input = start.offset == 0 && input.begin == 0});
}

/// Of a lane that is not the first.
bool ChunkSource::may_start(const Lane& lane) const {
  // A pipe's writer may be waiting for an earlier one to be read.
  if (lane.open) return inputs_[lane.next.input].status.is_regular;
  // However large the windows of a corpus are, a few files can be decompressed at once.
  return memory_ + lane.memory <= most_memory_ + 3 * lane.opened.compression.memory;
}

std::optional<ChunkSource::Offer> ChunkSource::offer() {
  auto lane = lanes_.begin();
  for (size_t before = 0; lane != lanes_.end() && before < most_lanes_; ++before, ++lane) {
    if (lane->is_claimed) continue;
    const bool may_read = before == 0 || lane->next.chunk > 0 || may_start(*lane);
    return may_read ? std::optional(Offer{lane, before == 0}) : std::nullopt;
  }
  return std::nullopt;
}

void ChunkSource::claim(Offer offer) {
  Lane& lane = *offer.lane;
  assert(!lane.is_claimed && !lane.has_ended);
  lane.is_claimed = true;
  if (lane.next.chunk == 0) memory_ += lane.memory;
  if (lane.next.input + 1 == next_input_) add_input(next_input_, {});
}

bool ChunkSource::read(Lane& lane, Chunk& chunk, Cutter* cutter) {
  OpenedInput& opened = lane.opened;
  chunk.input = lane.next.input;
  try {
    if (lane.open) {
      opened = lane.open();
      return false;
    }
    chunk.starts_input = lane.starts_input && lane.next.chunk == 0;
    if (chunk.starts_input) chunk.doubts = opened.doubts;
    chunk.format = opened.format;
    chunk.transcoded = opened.transcoded;
    chunk.frames = opened.frames;
    lane.has_ended = !opened.feeds[0]->next(chunk, cutter);
  } catch (...) {
    chunk.error = std::current_exception();
    lane.has_ended = true;
  }
  // Closing takes time, which is not to be spent under the lock.
  if (lane.has_ended && !lane.is_instant()) opened.feeds.clear();
  return true;
}

Place ChunkSource::release(Lanes::iterator lane, bool has_read) {
  assert(lane->is_claimed);
  lane->is_claimed = false;
  memory_ -= lane->memory;
  const Place own = lane->next;
  if (lane->has_ended) {
    const Place after = lane->ends_input ? Place{own.input + 1} : Place{own.input, own.lane + 1};
    lanes_.erase(lane);
    return after;
  }
  lane->memory = memory_of(lane->opened);
  if (has_read) {
    memory_ += lane->memory;
    ++lane->next.chunk;
  } else {
    lane->open = nullptr;
    add_other_lanes(lane);
  }
  return lane->next;
}

/// For all that a lane has opened beyond its own feed.
void ChunkSource::add_other_lanes(Lanes::iterator lane) {
  OpenedInput& opened = lane->opened;
  auto last = lane;
  const auto add = [&](Lane added) {
    added.next = {lane->next.input, last->next.lane + 1};
    last->ends_input = false;
    last = lanes_.insert(std::next(last), std::move(added));
  };
  for (std::unique_ptr<Feed>& feed : std::span(opened.feeds).subspan(1)) {
    OpenedInput other{.format = opened.format, .compression = opened.compression};
    other.feeds.push_back(std::move(feed));
    const uint64_t memory = memory_of(other);
    add({.opened = std::move(other), .memory = memory});
  }
  opened.feeds.resize(1);
  if (opened.open_rest) add({.open = std::exchange(opened.open_rest, nullptr)});
}

}  // namespace tokmill
