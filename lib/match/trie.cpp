#include "lib/match/trie.hpp"

#include <algorithm>

namespace tokmill {

Trie::Trie(std::vector<Entry> entries) : units_(256) {
  struct Task {
    uint32_t node;
    size_t depth;
    std::span<Entry> entries;  // The keys that pass through the node.
  };
  std::erase_if(entries, [](const Entry& entry) { return entry.key.empty(); });
  std::vector<Task> tasks{{0, 0, entries}};
  std::vector<uint8_t> labels;
  size_t first_free = 1;
  while (!tasks.empty()) {
    auto [node, depth, keys] = tasks.back();
    tasks.pop_back();
    const auto label = [depth = depth](const Entry& entry) {
      return depth < entry.key.size() ? int{uint8_t(entry.key[depth])} : -1;
    };
    std::sort(keys.begin(), keys.end(), [&](auto& a, auto& b) { return label(a) < label(b); });
    for (; !keys.empty() && label(keys.front()) < 0; keys = keys.subspan(1)) {
      uint32_t& value = units_[node].value;
      value = value == kNone ? keys.front().value : std::max(value, keys.front().value);
    }
    if (keys.empty()) continue;

    labels.clear();
    for (const Entry& entry : keys) {
      if (labels.empty() || labels.back() != label(entry)) labels.push_back(uint8_t(label(entry)));
    }
    const uint32_t base = find_base(labels, first_free);
    units_[node].base = base;
    for (const uint8_t byte : labels) {
      size_t count = 0;
      while (count < keys.size() && label(keys[count]) == byte) ++count;
      units_[base + byte].parent = node;
      tasks.push_back({base + byte, depth + 1, keys.first(count)});
      keys = keys.subspan(count);
    }
  }
  units_.shrink_to_fit();
}

/// The first base at which every label finds a free unit. Holes that have fallen far behind are
/// given up, which keeps construction linear.
uint32_t Trie::find_base(std::span<const uint8_t> labels, size_t& first_free) {
  constexpr size_t kSearchWindow = 1024;
  const auto is_free = [&](size_t i) { return i >= units_.size() || units_[i].parent == kNone; };
  first_free = std::max(first_free + kSearchWindow, units_.size()) - kSearchWindow;
  first_free = std::max<size_t>(first_free, 256);
  while (!is_free(first_free)) ++first_free;
  size_t base = first_free - labels[0];
  while (!std::all_of(labels.begin(), labels.end(), [&](uint8_t b) { return is_free(base + b); })) {
    ++base;
  }
  if (units_.size() < base + 256) units_.resize(base + 256);
  return uint32_t(base);
}

}  // namespace tokmill
