#pragma once

#include <span>
#include <vector>

#include "lib/dataset/stored_dataset.hpp"

/// What a manifest says of the windows that `encode` has cut documents into.
namespace tokmill {

/// A sequence of this length goes on in the next, which repeats `stride` ids of it.
struct WindowShape {
  uint64_t length;
  uint64_t stride;

  bool operator==(const WindowShape&) const = default;
};

/// There are several if it was made from datasets that differ in them.
std::vector<WindowShape> windows_of(const StoredDataset& dataset);

/// Adds the windows of all sources to the options of the first, unless those tell them already.
void carry_windows(std::span<const StoredDataset> sources, Json& options);

}  // namespace tokmill
