#pragma once

#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/os/mutex.hpp"

namespace tokmill {

/// The memory for large records, of which all threads together keep a little for the next ones.
/// Left to malloc(), it would be copied as it grows, and then kept for each thread that ever had
/// one.
class RecordRoom {
 public:
  RecordRoom() { spare_.reserve(kMostSpare); }

  /// Moves the bytes to where they can grow. A spare holds all the memory that it ever used, so it
  /// is taken only while there are few `large_records`, this one included.
  void enlarge(Buffer<char>& bytes, size_t large_records) NOT_HOLDING(mutex_) {
    if (bytes.capacity() >= kSize) return;
    Buffer<char> large = large_records <= kMostSpare ? take_spare() : Buffer<char>();
    large.reserve(kSize);
    large.append(bytes);
    bytes = std::move(large);
  }

  /// For bytes that are done with.
  void give_back(Buffer<char> bytes) noexcept NOT_HOLDING(mutex_) {
    if (bytes.capacity() != kSize) return;
    bytes.clear();
    const MutexLock lock(mutex_);
    if (spare_.size() < kMostSpare) spare_.push_back(std::move(bytes));
  }

 private:
  /// malloc() maps so much by itself, and gives it back at once. Only what is used takes memory.
  static constexpr size_t kSize = size_t{32} << 20;
  static constexpr size_t kMostSpare = 2;

  Buffer<char> take_spare() NOT_HOLDING(mutex_) {
    const MutexLock lock(mutex_);
    if (spare_.empty()) return {};
    Buffer<char> bytes = std::move(spare_.back());
    spare_.pop_back();
    return bytes;
  }

  Mutex mutex_;
  std::vector<Buffer<char>> spare_ GUARDED_BY(mutex_);
};

}  // namespace tokmill
