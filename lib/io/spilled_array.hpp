#pragma once

#include <cassert>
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
    if (tail_.size() >= kBlock) flush();
  }

  /// Appends `value(i)` for each i below `count`.
  template <typename Value>
  void generate(size_t count, Value value) {
    T* to = tail_.room_for(count);
    for (size_t i = 0; i < count; ++i) to[i] = value(i);
    tail_.set_end(to + count);
    if (tail_.size() >= kBlock) flush();
  }

  void append(std::span<const T> values) {
    generate(values.size(), [values](size_t i) { return values[i]; });
  }

  void shrink_to(uint64_t size) {
    assert(size <= this->size() && size * sizeof(T) >= saved_.size);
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

  /// Up to `count` values from `first` on, after flush(). Safe from several threads.
  Buffer<T> read(uint64_t first, uint64_t count) const {
    assert(tail_.empty() && first <= spilled_);
    Buffer<T> values;
    values.resize(std::min(count, spilled_ - first));
    file_.read_at(offset_ + first * sizeof(T),
                  {reinterpret_cast<char*>(values.data()), values.size() * sizeof(T)});
    return values;
  }

 private:
  static constexpr size_t kBlock = size_t{1} << 15;

  OutputFile& file_;
  uint64_t offset_;
  uint64_t spilled_ = 0;
  Buffer<T> tail_;
  Checksum saved_;
};

}  // namespace tokmill
