#pragma once

#include <atomic>

namespace tokmill {

/// A lock for a few instructions. Unlike a mutex it is free in the child of a fork, even if another
/// thread of the parent held it, as may happen in a Python program.
class BriefLock {
 public:
  void lock();
  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  std::atomic<unsigned> holder_ = 0;  // How many forks deep its holder is, plus one.
};

}  // namespace tokmill
