#pragma once

#include <cstdint>

#include "formats/base/buffer.hpp"
#include "formats/base/bytes.hpp"
#include "lib/io/checksum.hpp"

namespace tokmill {

/// An array that grows in a file, from some offset on, with only its end in memory.
template <typename T>
class SpilledArray {
 public:
  SpilledArray(OutputFile& file, uint64_t offset) : file_(file), offset_(offset) {}

  uint64_t size() const { return spilled_ + tail_.size(); }

  void push_back(T value) {
    tail_.push_back(value);
    if (tail_.size() == kChunk) flush();
  }

  void shrink_to(uint64_t size) {
    spilled_ = std::min(spilled_, size);
    tail_.resize(size - spilled_);
  }

  void flush() {
    file_.write_at(offset_ + spilled_ * sizeof(T), bytes_of(tail_));
    spilled_ += tail_.size();
    tail_.clear();
  }

  /// Writes all the values out. The array must not shrink below them afterwards.
  Checksum save() {
    flush();
    saved_.append(Checksum::of(file_, offset_ + saved_.size, spilled_ * sizeof(T) - saved_.size));
    return saved_;
  }

  /// Takes up the values that an earlier run saved. Throws an Error if the file lacks them.
  void restore(Checksum saved) {
    saved.check(file_, offset_);
    saved_ = saved;
    spilled_ = saved.size / sizeof(T);
    tail_.clear();
  }

  /// Calls `visit(chunk)` on all the values, in order.
  template <typename Visit>
  void for_each_chunk(Visit&& visit) {
    Buffer<T> chunk;
    for (uint64_t at = 0; at < spilled_; at += chunk.size()) {
      chunk.resize(std::min<uint64_t>(kChunk, spilled_ - at));
      file_.read_at(offset_ + at * sizeof(T),
                    {reinterpret_cast<char*>(chunk.data()), chunk.size() * sizeof(T)});
      visit(std::span<const T>(chunk));
    }
    visit(std::span<const T>(tail_));
  }

 private:
  static constexpr size_t kChunk = size_t{1} << 15;

  OutputFile& file_;
  uint64_t offset_;
  uint64_t spilled_ = 0;
  Buffer<T> tail_;
  Checksum saved_;
};

}  // namespace tokmill
