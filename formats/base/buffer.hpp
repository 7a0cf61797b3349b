#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tokmill {

/// Vector code reads whole blocks, so this many bytes past the end of a text must be readable.
/// Their values never matter. Every view into a Buffer qualifies.
constexpr size_t kPadding = 64;

/// Spares most of the page faults of filling a large block from malloc().
inline void prefer_huge_pages(void* block, size_t size) {
  // Whole pages, so that the block stays one mapping, which realloc() can move without copying.
  const size_t lead = reinterpret_cast<uintptr_t>(block) % size_t(getpagesize());
  madvise(static_cast<char*>(block) - lead, lead + size, MADV_HUGEPAGE);
}

/// A growable array of plain values. Unlike std::vector it leaves new elements unset, grows large
/// arrays without copying them, and keeps kPadding spare bytes.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::span<const T> values) { append(values); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[last_index()]; }
  const T& back() const { return data_[last_index()]; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }

  /// Makes room for `count` more elements and returns where they go. Follow with set_end().
  T* room_for(size_t count) {
    if (size_ + count >= capacity_) [[unlikely]]
      grow(size_ + count + 1);
    return end();
  }
  void set_end(const T* end) {
    size_ = static_cast<size_t>(end - data_);
    assert(size_ <= capacity_);
  }

  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  void resize(size_t size) {
    if (size > size_) room_for(size - size_);
    size_ = size;
  }
  void clear() { size_ = 0; }
  void push_back(T value) {
    *room_for(1) = value;
    ++size_;
  }
  void append(std::span<const T> values) {
    if (values.empty()) return;
    std::memcpy(room_for(values.size()), values.data(), values.size_bytes());
    size_ += values.size();
  }

  void erase_front(size_t count) {
    assert(count <= size_);
    set_end(std::copy(begin() + count, end(), begin()));
  }

  /// Empties the buffer, and frees it if one outsized job made it larger than is worth keeping.
  void recycle() {
    constexpr size_t kKeptBytes = size_t{8} << 20;
    if (capacity_ * sizeof(T) > kKeptBytes) *this = Buffer();
    size_ = 0;
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  size_t last_index() const {
    assert(!empty());
    return size_ - 1;
  }

  [[gnu::noinline]] void grow(size_t needed) {
    const size_t capacity = std::max(needed, capacity_ + capacity_ / 2);
    void* data = std::realloc(data_, capacity * sizeof(T) + kPadding);
    if (data == nullptr) throw std::bad_alloc();
    if (capacity * sizeof(T) >= size_t{16} << 20)
      prefer_huge_pages(data, capacity * sizeof(T) + kPadding);
    data_ = static_cast<T*>(data);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

inline std::string_view view(const Buffer<char>& bytes) { return {bytes.data(), bytes.size()}; }

}  // namespace tokmill
