#pragma once

#include <compare>
#include <list>
#include <span>

#include "lib/corpus/feeds.hpp"

namespace tokmill {

/// A batch's place in input order.
struct Place {
  size_t input = 0;
  size_t lane = 0;
  uint64_t chunk = 0;
  size_t portion = 0;

  Place of_chunk() const { return {input, lane, chunk}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy sees the 0 that the compiler compares with.
  auto operator<=>(const Place&) const = default;
};

/// Deals out the inputs as chunks. Each file, row group or range of frames is a *lane*, which one
/// thread at a time can read. A thread gets the earliest lane that is free, so no more lanes are
/// open than it takes to keep all threads busy.
///
/// It has no lock of its own. Its callers hold one for every method but read(), and go through
/// offer(), claim(), read() and release() for each chunk.
class ChunkSource {
 public:
  /// As open_feeds().
  using Open = std::function<OpenedInput(const InputOptions&, const Input&, ReadPoint, uint64_t)>;

  struct Lane {
    Place next;  ///< Of its next chunk.
    /// Set until the lane has been opened.
    std::function<OpenedInput()> open;
    OpenedInput opened;  ///< Once released, with just its own feed.
    bool starts_input = false;
    bool ends_input = true;
    bool is_claimed = false;
    bool has_ended = false;
    uint64_t memory = 0;  ///< What it takes from its first chunk to its last.

    /// Whether read() takes no time, and so need not give up the lock.
    bool is_instant() const { return !open && opened.feeds[0]->is_instant(); }
  };
  using Lanes = std::list<Lane>;

  struct Offer {
    Lanes::iterator lane;
    bool is_first;  ///< No earlier lane has anything left to read.
  };

  /// Starts at that point in the input of that number.
  ChunkSource(const InputOptions& options, std::span<const Input> inputs, size_t input,
              ReadPoint start, unsigned threads, Open open = open_feeds);

  /// Nothing if every lane is claimed, or has to wait for earlier ones to end.
  std::optional<Offer> offer();
  void claim(Offer offer);
  /// Fills a cleared chunk, which then needs load_range(). A failure becomes the chunk's error.
  /// False if it has only opened the lane.
  static bool read(Lane& lane, Chunk& chunk, Cutter* cutter);
  /// Gives the place that follows the chunk which was read.
  Place release(Lanes::iterator lane, bool has_read);

 private:
  void add_input(size_t number, ReadPoint start);
  void add_other_lanes(Lanes::iterator lane);
  bool may_start(const Lane& lane) const;

  const InputOptions& options_;
  std::span<const Input> inputs_;
  Open open_;
  size_t most_lanes_;
  uint64_t most_memory_;
  uint64_t size_per_thread_ = 0;
  size_t next_input_ = 0;
  Lanes lanes_;          // Those that have not ended. The next input is always among them.
  uint64_t memory_ = 0;  // Of those that have started.
};

}  // namespace tokmill
