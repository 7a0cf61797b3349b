#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace tokmill {

/// Calls `work(i)` for each i below `count`, each on a thread of its own, and throws the first's
/// failure.
template <typename Work>
void in_parallel(size_t count, Work work) {
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < count; ++i) others.push_back(std::async(std::launch::async, work, i));
  if (count > 0) work(size_t{0});
  for (std::future<void>& other : others) other.get();
}

/// The same on at most `threads` threads, which take the numbers in order.
template <typename Work>
void in_parallel(size_t count, size_t threads, Work work) {
  std::atomic<size_t> next = 0;
  in_parallel(std::min(count, threads), [&](size_t /*thread*/) {
    for (size_t i = next++; i < count; i = next++) work(i);
  });
}

}  // namespace tokmill
