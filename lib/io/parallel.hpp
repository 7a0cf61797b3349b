#pragma once

#include <algorithm>
#include <atomic>
#include <cassert>
#include <future>
#include <vector>

namespace tokmill {

constexpr auto kOnThreadIfPossible = std::launch::async | std::launch::deferred;

/// Calls `work(i)` for each i below `count`, each on a thread of its own, and throws the first's
/// failure. Work for which the system gives no thread is done by the caller's, afterwards.
template <typename Work>
void in_parallel(size_t count, Work work) {
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < count; ++i) others.push_back(std::async(kOnThreadIfPossible, work, i));
  if (count > 0) work(size_t{0});
  for (std::future<void>& other : others) other.get();
}

/// The same on at most `threads` threads, which take the numbers in order. After a failure they
/// take no more.
template <typename Work>
void in_parallel(size_t count, size_t threads, Work work) {
  assert(threads > 0);
  std::atomic<size_t> next = 0;
  in_parallel(std::min(count, threads), [&](size_t /*thread*/) {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace tokmill
