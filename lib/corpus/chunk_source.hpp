#pragma once

#include <chrono>
#include <deque>
#include <list>
#include <mutex>
#include <span>

#include "lib/corpus/feeds.hpp"

namespace tokmill {

/// Deals out the inputs as shards, in order. It has no thread or lock of its own: its callers hold
/// one lock, which read() releases while it works.
///
/// Each compressed file and each row group is a *lane*, which one thread at a time can read. While
/// one thread reads the first lane, others may read later ones ahead of their turn. Those shards
/// wait in memory. If that is full and reading is what limits the job, they wait in a temporary
/// file.
class ShardSource {
 public:
  using Lock = std::unique_lock<std::mutex>;

  /// Starts at `offset`, as a feed does, in the input of that number.
  ShardSource(const InputOptions& options, std::span<const Input> inputs, size_t input,
              uint64_t offset, unsigned threads);

  bool is_exhausted() const { return lanes_.empty(); }
  bool has_shard() const { return !lanes_.empty() && !lanes_.front().ready.empty(); }
  /// Swaps a used shard for the next, which then needs load_range().
  void take(Shard& shard);

  /// Reads a shard of the first lane. False if another thread is at it, or enough are ready.
  bool read(Lock& lock, Cutter* cutter);
  /// The same for a later lane, for a thread with nothing else to do.
  bool read_ahead(Lock& lock, Cutter* cutter);

 private:
  using Clock = std::chrono::steady_clock;

  struct Lane {
    size_t input;
    uint64_t offset = 0;
    OpenedInput opened;        // With just this lane's feed, once it has been opened.
    uint64_t feed_memory = 0;  // A copy, which can be read while the lane is busy.
    bool busy = false;
    bool ended = false;
    std::deque<Shard> ready;
    std::shared_ptr<const File> overflow;
    uint64_t overflow_size = 0;

    bool is_instant() const { return !opened.feeds.empty() && opened.feeds[0]->is_instant(); }
  };
  using Lanes = std::list<Lane>;

  void add_lanes();
  void read_lane(Lock& lock, Lanes::iterator lane, Cutter* cutter, bool overflows);
  void fill(Lane& lane, Shard& shard, Cutter* cutter, Feeds& others) const;
  static bool move_to_disk(Lane& lane, Shard& shard);

  const InputOptions& options_;
  std::span<const Input> inputs_;
  unsigned threads_;
  size_t next_input_;
  Lanes lanes_;
  std::vector<Shard> used_;
  uint64_t in_memory_ = 0;  // The bytes of the shards that are ready.
  uint64_t on_disk_ = 0;
  bool has_disk_ = true;
  Clock::time_point started_;
  Clock::duration reading_time_{};
};

}  // namespace tokmill
