#include <map>
#include <numeric>

#include "formats/base/bytes.hpp"
#include "lib/tokenizer/models/character_seeds.hpp"
#include "lib/tokenizer/models/merging.hpp"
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
  merge_long(table, atoms, ids, starts);
  if (atoms.size() > 200 && *std::max_element(atoms.begin(), atoms.end()) < 256 &&
      atoms.size() % 16 == 0) {
    std::array<TokenId, 256> byte_ids{};
    std::iota(byte_ids.begin(), byte_ids.end(), 0);
    Buffer<TokenId> from_bytes;
    merge_long(table, ByteAtoms(table, byte_ids), std::string(atoms.begin(), atoms.end()),
               from_bytes, starts);
    REQUIRE(bytes_of(from_bytes) == bytes_of(ids));
  }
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
  piece.assign(atoms);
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

    // Long enough for lanes, with stretches that repeat and stretches that do not.
    while (round % 25 == 0 && atoms.size() < 60000) {
      const Ids token = random.pick(vocabulary.tokens);
      for (size_t n = random.one_in(3000) ? random.below(2000) : 1; n > 0; --n)
        atoms.insert(atoms.end(), token.begin(), token.end());
    }
    if (round % 25 == 0) REQUIRE((by_merge_long(table, atoms) == by_heap(table, atoms)));
  }
}

TEST_CASE("a piece whose characters are seeded encodes as its bytes do", "[models]") {
  constexpr std::string_view kCharacters[] = {"\u4E2D", "\u4E38", "\u4B2D", "\u5E2D",
                                              "\u00ED", "\u0438", " ",      "\U0002D82D"};
  test::Random random(6);
  std::array<TokenId, 256> byte_ids{};
  std::iota(byte_ids.begin(), byte_ids.end(), 0);
  size_t spared = 0;
  for (int round = 0; round < 600; ++round) {
    // Merges of neighbours in such text, at ranks that rise or do not.
    std::vector<std::string> tokens(256);
    for (const TokenId byte : byte_ids) tokens[byte] = char(byte);
    const auto bytes_as_ids = [](std::string_view text) {
      return Ids(reinterpret_cast<const uint8_t*>(text.begin()),
                 reinterpret_cast<const uint8_t*>(text.end()));
    };
    std::vector<spec::Merge> merges;
    for (size_t n = random.below(50); n > 0; --n) {
      const Ids row =
          merge_naively(std::span(merges).first(random.one_in(3) ? random.below(merges.size() + 1)
                                                                 : merges.size()),
                        bytes_as_ids(random.mix(kCharacters, 2) +
                                     std::string(random.pick(std::span(kCharacters).first(6)))));
      if (row.size() < 2) continue;
      const size_t at = random.below(row.size() - 1);
      const std::string joined = tokens[row[at]] + tokens[row[at + 1]];
      const auto merged = TokenId(std::find(tokens.begin(), tokens.end(), joined) - tokens.begin());
      if (merged == tokens.size()) tokens.push_back(joined);
      merges.push_back(
          {row[at], row[at + 1], merged,
           uint32_t(round % 3 == 0 ? merges.size() : random.below(round % 3 == 1 ? 1000 : 5))});
    }
    const MergeTable table(merges);
    std::vector<EdgeThreats::Edges> edges(tokens.size());
    std::transform(tokens.begin(), tokens.end(), edges.begin(), [](const std::string& token) {
      return EdgeThreats::Edges{uint8_t(token[0]), uint8_t(token.back()), token.size() <= 3};
    });
    const EdgeThreats threats(table, edges);
    CharacterSeeds seeds(table, byte_ids, threats);
    for (int i = 0; i < 20; ++i) {
      const std::string text = random.mix(kCharacters, 12);
      Ids atoms(text.size() + 1);
      atoms.resize(size_t(seeds.write_atoms(text, atoms.data()) - atoms.data()));
      spared += text.size() - atoms.size();
      REQUIRE(by_heap(table, atoms) == by_heap(table, bytes_as_ids(text)));
    }
  }
  CHECK(spared > 10000);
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
