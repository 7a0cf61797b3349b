#include "lib/os/brief_lock.hpp"

#include <pthread.h>

#include <thread>

namespace tokmill {
namespace {

std::atomic<unsigned> fork_depth = 1;
[[maybe_unused]] const int kCountsForks = pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });

}  // namespace

void BriefLock::lock() {
  const unsigned own = fork_depth.load(std::memory_order_relaxed);
  while (holder_.exchange(own, std::memory_order_acquire) == own) std::this_thread::yield();
}

}  // namespace tokmill
