#include <map>

#include "lib/models/merging.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

using Ids = std::vector<TokenId>;

/// The rule itself.
Ids merge_naively(std::span<const spec::Merge> merges, Ids ids) {
  std::map<std::pair<TokenId, TokenId>, spec::Merge> by_pair;
  for (const spec::Merge& merge : merges) by_pair[{merge.left, merge.right}] = merge;
  for (;;) {
    const spec::Merge* best = nullptr;
    size_t best_at = 0;
    for (size_t i = 0; i + 1 < ids.size(); ++i) {
      const auto found = by_pair.find({ids[i], ids[i + 1]});
      if (found == by_pair.end() || (best != nullptr && found->second.rank >= best->rank)) continue;
      best = &found->second;
      best_at = i;
    }
    if (best == nullptr) return ids;
    ids[best_at] = best->merged;
    ids.erase(ids.begin() + ptrdiff_t(best_at) + 1);
  }
}

/// Has all that real vocabularies do to break clever algorithms: parts that rank after their
/// parents, ties, several merges for one token, repeated merges and tokens that nothing reaches.
struct RandomVocabulary {
  explicit RandomVocabulary(test::Random& random) {
    for (TokenId atom = 0, atoms = TokenId(1 + random.below(4)); atom < atoms; ++atom)
      tokens.push_back({atom});
    const size_t order = random.below(3);
    for (size_t n = random.below(60); n > 0; --n) {
      const auto left = TokenId(random.below(tokens.size()));
      const auto right = TokenId(random.below(tokens.size()));
      Ids joined = tokens[left];
      joined.insert(joined.end(), tokens[right].begin(), tokens[right].end());
      if (joined.size() > 100) continue;
      const auto merged = TokenId(std::find(tokens.begin(), tokens.end(), joined) - tokens.begin());
      if (merged == tokens.size()) tokens.push_back(joined);
      const size_t rank = order == 0 ? merges.size() : random.below(order == 1 ? 1000 : 4);
      merges.push_back({left, right, merged, uint32_t(rank)});
    }
  }

  std::vector<Ids> tokens;  // As atoms.
  std::vector<spec::Merge> merges;
};

Ids by_merge_long(const MergeTable& table, const Ids& atoms) {
  Buffer<TokenId> ids;
  Buffer<uint32_t> starts;
  merge_long<TokenId>(table, atoms, nullptr, ids, starts);
  return {ids.begin(), ids.end()};
}

Ids by_heap(const MergeTable& table, const Ids& atoms) {
  Buffer<TokenId> ids;
  Buffer<uint32_t> starts;
  merge_by_heap(table, atoms, ids, starts);
  return {ids.begin(), ids.end()};
}

Ids by_merge_short(const MergeTable& table, const Ids& atoms) {
  ShortPiece piece;
  std::copy(atoms.begin(), atoms.end(), piece.reset(atoms.size()));
  piece.pair_all(table);
  ShortPiece::merge(table, {&piece, 1});
  Ids ids;
  piece.for_each_token([&](TokenId id, uint32_t) { ids.push_back(id); });
  return ids;
}

}  // namespace

TEST_CASE("every way of merging equals the naive rule on random vocabularies", "[models]") {
  test::Random random(5);
  for (int round = 0; round < 1500; ++round) {
    const RandomVocabulary vocabulary(random);
    const MergeTable table(vocabulary.merges);
    Ids atoms;
    for (const size_t size = 1 + random.below(round % 2 == 0 ? 50 : 300); atoms.size() < size;) {
      const Ids token = random.pick(vocabulary.tokens);
      for (size_t n = random.one_in(10) ? 8 : 1; n > 0; --n)
        atoms.insert(atoms.end(), token.begin(), token.end());
    }
    INFO("round " << round);
    const Ids expected = merge_naively(vocabulary.merges, atoms);
    REQUIRE(by_heap(table, atoms) == expected);
    REQUIRE(by_merge_long(table, atoms) == expected);
    if (atoms.size() <= ShortPiece::kMostAtoms) REQUIRE(by_merge_short(table, atoms) == expected);

    // Too long for the naive rule, which the heap has just been held to.
    while (atoms.size() < 3000)
      atoms.insert(atoms.end(), 1 + random.below(400), random.pick(atoms));
    REQUIRE(by_merge_long(table, atoms) == by_heap(table, atoms));
  }
}

TEST_CASE("a long piece whose last atom changes every token before it is still exact", "[models]") {
  // Each pair outranks the one to its left, so the pairing runs from the far end.
  constexpr TokenId kAtoms = 5000;
  std::vector<spec::Merge> merges;
  for (TokenId i = 0; i + 1 < kAtoms; ++i) merges.push_back({i, i + 1, kAtoms + i, kAtoms - i});
  const MergeTable table(merges);
  for (const TokenId size : {kAtoms - 1, kAtoms}) {
    Ids atoms;
    for (TokenId i = 0; i < size; ++i) atoms.push_back(i);
    const Ids ids = by_merge_long(table, atoms);
    CHECK(ids.back() == kAtoms + size - 2);
    CHECK(ids == by_heap(table, atoms));
  }
}
