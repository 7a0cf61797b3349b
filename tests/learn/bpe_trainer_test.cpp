#include "lib/learn/bpe_trainer.hpp"

#include <map>
#include <numeric>

#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("the trainer's merges are those of counting all pairs anew each time", "[learn]") {
  constexpr std::string_view kFragments[] = {"a", "a", "b", "ab", "c", "\xFF"};
  test::Random random(21);
  for (int round = 0; round < 300; ++round) {
    std::vector<uint32_t> byte_ids(256);
    std::iota(byte_ids.rbegin(), byte_ids.rend(), 3);
    CountedPieces pieces;
    std::vector<std::pair<std::vector<uint32_t>, uint64_t>> words(random.below(12));
    for (auto& [ids, count] : words) {
      const std::string text = random.mix(kFragments, 20);
      pieces.add(text, count = 1 + random.below(3));
      for (const char byte : text) ids.push_back(byte_ids[uint8_t(byte)]);
    }
    BpeTrainer trainer(std::move(pieces), byte_ids);
    for (uint32_t id = 259;; ++id) {
      std::map<std::pair<uint32_t, uint32_t>, uint64_t> counts;
      for (const auto& [ids, count] : words) {
        for (size_t i = 1; i < ids.size(); ++i) counts[{ids[i - 1], ids[i]}] += count;
      }
      const BpeTrainer::Merge* merge = trainer.best();
      REQUIRE((merge == nullptr) == counts.empty());
      if (merge == nullptr) break;
      const auto best = std::max_element(counts.begin(), counts.end(), [](auto& a, auto& b) {
                          return a.second < b.second;
                        })->first;
      REQUIRE((best == std::pair(merge->left, merge->right)));
      trainer.apply(id);
      for (auto& [ids, count] : words) {
        for (size_t i = 1; i < ids.size(); ++i) {
          if (best != std::pair(ids[i - 1], ids[i])) continue;
          ids[i - 1] = id;
          ids.erase(ids.begin() + ptrdiff_t(i));
        }
      }
    }
  }
}
