#include "lib/tokenizer/match/trie.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace tokmill {
namespace {

/// A key on its way down from the root.
struct Key {
  const char* rest;
  const char* end;
  uint32_t value;
  uint32_t label;  // One more than its next byte, or 0 at its end.
};

void sort_by_label(std::span<Key> keys, std::vector<Key>& spare) {
  if (keys.size() < 48) {
    return std::sort(keys.begin(), keys.end(), [](auto& a, auto& b) { return a.label < b.label; });
  }
  std::array<uint32_t, 257> places{};
  for (const Key& key : keys) ++places[key.label];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
  spare.assign(keys.begin(), keys.end());
  for (const Key& key : spare) keys[places[key.label]++] = key;
}

}  // namespace

std::vector<Trie::Unit> Trie::lay_out(std::span<const Entry> entries) {
  struct Task {
    uint32_t node;
    std::span<Key> keys;  // Those that pass through the node.
  };
  std::vector<Key> all;
  all.reserve(entries.size());
  for (const auto& [key, value] : entries) {
    if (!key.empty()) all.push_back({key.begin(), key.end(), value});
  }
  std::vector<Unit> units(256);
  units.reserve(256 + 4 * all.size());
  std::vector<Task> tasks{{0, all}};
  std::vector<Key> spare;
  std::vector<uint8_t> labels;
  size_t first_free = 1;
  while (!tasks.empty()) {
    auto [node, keys] = tasks.back();
    tasks.pop_back();
    for (Key& key : keys) key.label = key.rest < key.end ? uint8_t(*key.rest++) + 1 : 0;
    if (keys.size() > 1) sort_by_label(keys, spare);
    for (; !keys.empty() && keys.front().label == 0; keys = keys.subspan(1)) {
      uint32_t& value = units[node].value;
      value = value == kNone ? keys.front().value : std::max(value, keys.front().value);
    }
    if (keys.empty()) continue;

    labels.clear();
    for (size_t count = 0; !keys.empty(); keys = keys.subspan(std::exchange(count, 0))) {
      while (count < keys.size() && keys[count].label == keys[0].label) ++count;
      labels.push_back(uint8_t(keys[0].label - 1));
      tasks.push_back({labels.back(), keys.first(count)});
    }
    const uint32_t base = find_base(units, labels, first_free);
    units[node].base = base;
    for (Task& child : std::span(tasks).last(labels.size()))
      units[child.node += base].parent = node;
  }
  return units;
}

/// The first base at which every label finds a free unit. Holes that have fallen far behind are
/// given up, which keeps construction linear.
uint32_t Trie::find_base(std::vector<Unit>& units, std::span<const uint8_t> labels,
                         size_t& first_free) {
  constexpr size_t kSearchWindow = 1024;
  const auto is_free = [&](size_t i) { return i >= units.size() || units[i].parent == kNone; };
  first_free = std::max(first_free + kSearchWindow, units.size()) - kSearchWindow;
  first_free = std::max<size_t>(first_free, 256);
  while (!is_free(first_free)) ++first_free;
  size_t base = first_free - labels[0];
  while (!std::all_of(labels.begin(), labels.end(), [&](uint8_t b) { return is_free(base + b); })) {
    ++base;
  }
  if (units.size() < base + 256) units.resize(base + 512);
  return uint32_t(base);
}

}  // namespace tokmill
