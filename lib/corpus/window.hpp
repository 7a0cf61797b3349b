#pragma once

#include <cassert>
#include <memory>

#include "formats/base/byte_mask.hpp"
#include "lib/corpus/chunk.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {

/// A stream's bytes by their offsets, so that a parser can look ahead as if it had them all. It
/// holds them from a mark on, as long as those are no more than a limit.
class Window {
 public:
  static constexpr int kEnd = -1;

  Window(std::unique_ptr<Stream> stream, uint64_t limit)
      : stream_(std::move(stream)), limit_(limit) {}

  /// That chunk is told as a record grows here. It must live for as long as the window is read.
  void read_for(const Chunk& chunk) { chunk_ = &chunk; }

  /// Nothing before `offset` will be asked for again.
  void mark(uint64_t offset) { mark_ = offset; }
  /// Whether the bytes from the mark to `end` are few enough to be held.
  bool holds(uint64_t end) const { return end - mark_ <= limit_; }
  std::string_view between(uint64_t begin, uint64_t end) const {
    assert(origin_ <= begin && begin <= end && end <= this->end());
    return view(bytes_).substr(begin - origin_, end - begin);
  }

  /// A byte or kEnd. One that is not held must not lie before the last that was asked for.
  int at(uint64_t offset) { return reach(offset) ? uint8_t(bytes_[offset - origin_]) : kEnd; }

  /// Whether these bytes stand at `offset`. They must be no more than four.
  bool has_at(uint64_t offset, std::string_view bytes) {
    assert(bytes.size() <= kSlack);
    for (const char byte : bytes) {
      if (at(offset++) != uint8_t(byte)) return false;
    }
    return true;
  }

  /// The first byte from `offset` on that passes `test`, as for byte_mask(), or the stream's end.
  template <typename Test>
  uint64_t find(uint64_t offset, Test test) {
    while (reach(offset)) {
      const uint64_t bits = byte_mask(&bytes_[offset - origin_], test);
      offset += uint64_t(std::countr_zero(bits));
      if (bits != 0 && offset < end()) return offset;
      offset = std::min(offset, end());
    }
    return end();
  }

  /// The bytes of the underlying file that were read since the last call.
  uint64_t take_consumed() { return stream_->take_consumed(); }

 private:
  static constexpr uint64_t kSlack = 4;  // A parser looks just past a record's end, and back.

  uint64_t end() const { return origin_ + bytes_.size(); }

  bool reach(uint64_t offset) {
    constexpr size_t kReadAtOnce = size_t{128} << 10;
    assert(offset >= origin_);
    while (offset >= end()) {
      const uint64_t kept = offset - mark_ <= limit_ + kSlack ? mark_ : offset - kSlack;
      const uint64_t dropped = std::clamp(kept, origin_, end()) - origin_;
      // Moving all that is held for each block would make a long look ahead quadratic.
      if (dropped > 0 && dropped >= bytes_.size() / 4) {
        bytes_.erase_front(dropped);
        origin_ += dropped;
      }
      if (chunk_ != nullptr) chunk_->will_grow_to(bytes_.size() + kReadAtOnce);
      if (stream_->append_to(bytes_, kReadAtOnce) == 0) return false;
    }
    return true;
  }

  std::unique_ptr<Stream> stream_;
  const Chunk* chunk_ = nullptr;
  uint64_t limit_;
  Buffer<char> bytes_;
  uint64_t origin_ = 0;
  uint64_t mark_ = 0;
};

}  // namespace tokmill
