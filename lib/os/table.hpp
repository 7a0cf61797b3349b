#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

namespace tokmill {

/// A fixed array of zeroed values for random access. A large one asks for huge pages, which spare
/// most TLB misses and page faults.
template <typename T>
class Table {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Table() = default;
  explicit Table(size_t size) : size_(size) {
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t bytes = size * sizeof(T);
    const bool huge = bytes >= kHugePage / 2;
    const size_t mapped = bytes + (huge ? 2 * kHugePage : 1);
    void* memory =
        mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    mapping_ = Mapping(memory, Unmap{mapped});
    if (huge) {
      size_t space = mapped;
      std::align(kHugePage, bytes, memory, space);
      madvise(memory, (bytes + kHugePage - 1) / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
    data_ = static_cast<T*>(memory);
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  size_t size() const { return size_; }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(void* memory) const { munmap(memory, bytes); }
  };
  using Mapping = std::unique_ptr<void, Unmap>;

  Mapping mapping_{nullptr, Unmap{0}};
  T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace tokmill
