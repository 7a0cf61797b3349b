#include "lib/tokenizer/piece_queue.hpp"

#include "lib/io/parallel.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

/// Queues made-up pieces, whose ids follow from their hashes.
class PieceFeeder {
 public:
  PieceFeeder(PieceCaches& caches, uint64_t seed)
      : random_(seed),
        queue_(caches, chosen_kernel().make_keys, [this](Misses& missed) { encode(missed); }) {}

  /// Half of the pieces are among 50 common ones. False if any gets the wrong ids.
  bool feed(size_t batches, size_t distinct) {
    for (; batches > 0; --batches) {
      if (!feed_batch(distinct)) return false;
    }
    return true;
  }

  size_t misses() const { return misses_; }

 private:
  static void append_ids(std::string_view piece, Buffer<TokenId>& ids) {
    for (size_t i = 0; i < hash_bytes(piece) % 7; ++i)
      ids.push_back(TokenId(hash_bytes(piece, i) % (2 * kIdLimit)));
  }

  void encode(Misses& missed) {
    for (const std::string_view piece : missed.pieces) {
      append_ids(piece, missed.ids);
      missed.ends.push_back(missed.ids.size());
      ++misses_;
    }
  }

  bool feed_batch(size_t distinct) {
    Buffer<char> text;
    std::vector<uint32_t> ends;
    Buffer<TokenId> expected;
    while (ends.size() < kScanPieces) {
      // Pieces that differ only in trailing NULs must not share a key.
      const size_t number = random_.below(random_.one_in(2) ? 50 : distinct);
      const std::string piece =
          std::to_string(number / 8) + std::string(number % 8 * (number % 3 == 0 ? 40 : 2), '\0');
      text.append(piece);
      ends.push_back(uint32_t(text.size()));
      append_ids(piece, expected);
    }
    Buffer<TokenId> ids;
    std::vector<size_t> marks;
    queue_.begin(ids, marks);
    queue_.add(text.data(), 0, ends);
    random_.one_in(8) ? queue_.finish() : queue_.flush();
    return bytes_of(ids) == bytes_of(expected);
  }

  test::Random random_;
  PieceQueue queue_;
  size_t misses_ = 0;
};

}  // namespace

TEST_CASE("the caches stay right as they grow, fill and replace", "[tokenizer]") {
  constexpr size_t kBatches = 4000;
  PieceCaches caches;
  PieceFeeder feeder(caches, 8);
  REQUIRE(feeder.feed(kBatches, 1000000));
  CHECK(feeder.misses() < kBatches * kScanPieces * 3 / 5);
}

TEST_CASE("so they do under many threads, which spare each other the misses", "[tokenizer]") {
  constexpr size_t kThreads = 16;
  constexpr size_t kFew = 20000;
  const size_t distinct = GENERATE(size_t{kFew}, size_t{1} << 30);
  PieceCaches caches;
  std::atomic<size_t> misses = 0;
  std::atomic<bool> is_right = true;
  in_parallel(kThreads, [&](size_t thread) {
    PieceFeeder feeder(caches, thread);
    if (!feeder.feed(5 * kFew / kScanPieces, distinct)) is_right = false;
    misses += feeder.misses();
  });
  CHECK(is_right);
  // By itself, each thread would miss nearly every distinct piece.
  if (distinct == kFew) CHECK(misses < kThreads * kFew / 2);
}

TEST_CASE("a piece that repeats in a batch is encoded once, if it may be cached", "[tokenizer]") {
  const bool may_be_kept = GENERATE(true, false);
  TokenId encoded = 0;
  PieceCaches caches;
  PieceQueue queue(caches, chosen_kernel().make_keys, [&](Misses& missed) {
    for (size_t i = 0; i < missed.pieces.size(); ++i) {
      missed.ids.push_back(encoded++);
      missed.ends.push_back(missed.ids.size());
      if (!may_be_kept) missed.not_to_keep.push_back(i);
    }
  });
  Buffer<TokenId> ids;
  std::vector<size_t> marks;
  const Buffer<char> text(std::string_view("ababab"));
  queue.begin(ids, marks);
  queue.add(text.data(), 0, std::array<uint32_t, 2>{2, 4});
  queue.add(TokenId{9});
  queue.mark();
  queue.add(text.data(), 4, std::array<uint32_t, 1>{6});
  queue.finish();
  const auto expected =
      may_be_kept ? std::array<TokenId, 4>{0, 0, 9, 0} : std::array<TokenId, 4>{0, 1, 9, 2};
  CHECK(std::ranges::equal(ids, expected));
  CHECK(marks == std::vector<size_t>{3});
}

TEST_CASE("the largest short cache is followed by an empty one", "[tokenizer]") {
  const PieceKey key{'a', uint64_t{1} << PieceKey::kSizeShift};
  const auto has_piece = [&](ShortCache& cache) {
    return cache.bucket_of(key).entries[0].has(key);
  };
  auto cache = std::make_shared<ShortCache>();
  ShortCache::Local local;
  const TokenId id = 7;
  REQUIRE(cache->insert(key, {&id, 1}, local));
  int generations = 0;
  for (; has_piece(*cache) && generations < 10; ++generations) cache = cache->successor();
  CHECK(generations == 4);
}
