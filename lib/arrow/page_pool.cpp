#include <arrow/memory_pool.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>

#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

/// Arrow takes a large block or two for each page. Its own allocator keeps all that is freed, and
/// malloc() keeps some for each thread, which on a large machine is gigabytes. This keeps a few
/// blocks for all threads together.
class PagePool final : public arrow::ProxyMemoryPool {
 public:
  PagePool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    if (size < kLarge) return ProxyMemoryPool::Allocate(size, alignment, out);
    *out = take(size_t(size));
    return *out != nullptr ? arrow::Status::OK() : arrow::Status::OutOfMemory("for a page");
  }

  arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment,
                           uint8_t** block) override {
    if (old_size < kLarge && size < kLarge)
      return ProxyMemoryPool::Reallocate(old_size, size, alignment, block);
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(size, alignment, &moved));
    std::memcpy(moved, *block, size_t(std::min(old_size, size)));
    Free(*block, old_size, alignment);
    *block = moved;
    return arrow::Status::OK();
  }

  void Free(uint8_t* block, int64_t size, int64_t alignment) override {
    if (size < kLarge) return ProxyMemoryPool::Free(block, size, alignment);
    const std::lock_guard lock(mutex_);
    const size_t capacity = capacities_.extract(block).mapped();
    spare_.emplace(capacity, block);
    spare_bytes_ += capacity;
    // The smallest go first, as they are the cheapest to get again.
    while (spare_bytes_ > kMostSpare) {
      const auto dropped =
          spare_.extract(capacity > kMostSpare ? std::prev(spare_.end()) : spare_.begin());
      spare_bytes_ -= dropped.key();
      munmap(dropped.mapped(), dropped.key());
    }
  }

 private:
  static constexpr int64_t kLarge = int64_t{1} << 20;
  static constexpr size_t kMostSpare = size_t{64} << 20;

  /// Null if there is no memory.
  uint8_t* take(size_t size) {
    const std::lock_guard lock(mutex_);
    const auto spare = spare_.lower_bound(size);
    if (spare != spare_.end() && spare->first <= size + size / 2) {
      const auto node = spare_.extract(spare);
      spare_bytes_ -= node.key();
      capacities_[node.mapped()] = node.key();
      return node.mapped();
    }
    const size_t capacity = size + size / 8;  // So that it also serves a page of nearly this size.
    void* block =
        mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return nullptr;
    madvise(block, capacity, MADV_HUGEPAGE);
    capacities_[static_cast<uint8_t*>(block)] = capacity;
    return static_cast<uint8_t*>(block);
  }

  std::mutex mutex_;                       // Guards all below.
  std::map<uint8_t*, size_t> capacities_;  // Of the blocks in use.
  std::multimap<size_t, uint8_t*> spare_;  // By capacity.
  size_t spare_bytes_ = 0;
};

}  // namespace

arrow::MemoryPool* page_pool() {
  static PagePool pool;
  return &pool;
}

}  // namespace tokmill
