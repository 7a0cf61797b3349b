#pragma once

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

}  // namespace tokmill
