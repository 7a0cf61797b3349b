#pragma once

#include <condition_variable>
#include <mutex>

// Clang checks these, with -Wthread-safety. To other compilers they are comments.
#if defined(__clang__)
#define TOKMILL_LOCKING(rule) __attribute__((rule))
#else
#define TOKMILL_LOCKING(rule)
#endif
#define GUARDED_BY(mutex) TOKMILL_LOCKING(guarded_by(mutex))
#define HOLDING(mutex) TOKMILL_LOCKING(requires_capability(mutex))
#define NOT_HOLDING(mutex) TOKMILL_LOCKING(locks_excluded(mutex))

namespace tokmill {

/// A std::mutex that the annotations above can name.
class TOKMILL_LOCKING(capability("mutex")) Mutex {
 public:
  /// It is held for so short a time that trying again is far cheaper than going to sleep.
  void lock() TOKMILL_LOCKING(acquire_capability()) {
    constexpr int kTries = 32;
    for (int i = 0; i < kTries; ++i) {
      if (mutex_.try_lock()) return;
      for (int pauses = 0; pauses <= i / 4; ++pauses) pause();
    }
    mutex_.lock();
  }
  void unlock() TOKMILL_LOCKING(release_capability()) { mutex_.unlock(); }

  /// It may also return without a notification.
  void wait(std::condition_variable& condition) HOLDING(this) {
    std::unique_lock held(mutex_, std::adopt_lock);
    condition.wait(held);
    held.release();
  }

 private:
  static void pause() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }

  std::mutex mutex_;
};

class TOKMILL_LOCKING(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) TOKMILL_LOCKING(acquire_capability(mutex)) : mutex_(mutex) {
    mutex_.lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() TOKMILL_LOCKING(release_capability()) { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

}  // namespace tokmill
