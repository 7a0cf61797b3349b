#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "lib/os/brief_lock.hpp"

namespace tokmill {

/// A cache that all threads share. Its entries never change once they are written, so they read it
/// without a lock. When it is full, a new *generation* takes its place, and the old one is freed
/// once the last thread has let go of it.
///
/// A `Cache` has is_full(), successor(), and a type `Local` for what each thread keeps beside it.
template <typename Cache>
class Generations {
 public:
  /// One thread's hold on a generation.
  class Hold {
   public:
    explicit Hold(Generations& all) : all_(all) {}

    /// The same one until the next call of update() or release().
    Cache& get() {
      if (cache_ == nullptr) [[unlikely]]
        acquire();
      return *cache_;
    }
    /// Of the generation that get() has given.
    typename Cache::Local& local() { return local_; }

    /// Replaces a full generation, and lets go of one that has been replaced.
    void update() {
      if (cache_ == nullptr) return;
      if (cache_->is_full()) all_.replace(*cache_, number_);
      if (number_ != all_.number_.load(std::memory_order_relaxed)) release();
    }
    /// For a thread that may now be idle, and must not keep an old generation alive.
    void release() { cache_.reset(); }

   private:
    [[gnu::noinline]] void acquire() {
      const std::lock_guard lock(all_.lock_);
      if (all_.current_ == nullptr) all_.current_ = std::make_shared<Cache>();
      cache_ = all_.current_;
      if (number_ != all_.number_) local_ = {};
      number_ = all_.number_;
    }

    Generations& all_;
    std::shared_ptr<Cache> cache_;
    uint64_t number_ = 0;
    typename Cache::Local local_;
  };

 private:
  /// Only the first thread to ask does it. The others go on with the full one meanwhile.
  void replace(const Cache& full, uint64_t number) {
    if (replaced_.load(std::memory_order_relaxed) != number) return;
    if (!replaced_.compare_exchange_strong(number, number + 1)) return;
    std::shared_ptr<Cache> next = full.successor();
    const std::lock_guard lock(lock_);
    current_.swap(next);
    ++number_;
  }

  std::atomic<uint64_t> number_ = 0;    // Of the current one. It changes only under the lock.
  std::atomic<uint64_t> replaced_ = 0;  // How many have a successor, or are getting one.
  alignas(64) BriefLock lock_;
  std::shared_ptr<Cache> current_;  // Guarded by the lock.
};

}  // namespace tokmill
