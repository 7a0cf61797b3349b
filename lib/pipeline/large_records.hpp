#pragma once

#include <cassert>
#include <map>

#include "lib/corpus/chunk_source.hpp"

namespace tokmill {

/// Counts the bytes of the chunks that a large record has made far larger than planned, so that
/// many threads do not each hold one. Of all the chunks that are being read or processed, the
/// earliest is never held back. It has no lock of its own.
class LargeRecords {
 public:
  explicit LargeRecords(unsigned threads) : most_bytes_((uint64_t{64} + threads / 4) << 20) {}

  /// Whether the chunk at this place may be read, or grow further.
  bool has_room_for(Place chunk) const {
    return bytes_ <= most_bytes_ || chunk <= chunks_.begin()->first;
  }

  /// Before it is read. Were it known only once it is large, later ones could pass for the
  /// earliest.
  void begin(Place chunk) { chunks_.try_emplace(chunk); }

  /// Of those that are large.
  size_t count() const { return count_; }

  void set_size(Place chunk, uint64_t size) {
    assert(size > 0);
    Holder& holder = chunks_.at(chunk);
    count_ += holder.size == 0;
    bytes_ += size - holder.size;
    holder.size = size;
  }

  /// Each of the chunk's batches beyond the first also needs its text.
  void add_batches(Place chunk, size_t count) { chunks_.at(chunk).batches += count; }

  /// For each batch, once it has been processed. Returns whether that may have made room.
  bool end_batch(Place batch) {
    const auto found = chunks_.find(batch.of_chunk());
    assert(found != chunks_.end());
    Holder& holder = found->second;
    assert(holder.batches > 0);
    --holder.batches;
    if (holder.batches > 0) return false;
    count_ -= holder.size > 0;
    bytes_ -= holder.size;
    chunks_.erase(found);
    return true;
  }

 private:
  struct Holder {
    uint64_t size = 0;
    size_t batches = 1;
  };

  const uint64_t most_bytes_;
  std::map<Place, Holder> chunks_;
  size_t count_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace tokmill
