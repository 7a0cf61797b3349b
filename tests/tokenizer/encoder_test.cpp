#include "lib/tokenizer/encoder.hpp"

#include "formats/base/error.hpp"
#include "lib/tokenizer/draft_resolver.hpp"
#include "lib/tokenizer/plain_encoder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/tokenizers.hpp"

using namespace tokmill;

namespace {

using Ids = std::vector<TokenId>;

/// Encodes texts with the fast path, each either a document or the continuation of the last.
class FastPath {
 public:
  FastPath(const Tokenizer& tokenizer, SpecialTokens special)
      : encoder_(tokenizer, special), resolver_(tokenizer.running_unigram()) {}

  void encode(std::string_view text, Start start, Ids& out) {
    const Buffer<char> padded(text);
    Buffer<TokenId> ids;
    std::vector<size_t> ends;
    encoder_.begin(ids, ends);
    encoder_.add(view(padded), start);
    encoder_.finish();
    if (start != Start::kContinued) score_ = 0;
    resolver_.resolve(ids, ends, score_);
    out.insert(out.end(), ids.begin(), ids.end());
  }

  uint64_t special_matches() const { return encoder_.special_matches(); }

 private:
  Encoder encoder_;
  DraftResolver resolver_;
  float score_ = 0;
};

}  // namespace

TEST_CASE("cached and cut texts give the plain encoder's ids, whatever the stages", "[tokenizer]") {
  test::Random random(7);
  size_t cuts = 0;
  size_t cached_by_word = 0;
  for (int round = 0; round < 500; ++round) {
    const Tokenizer tokenizer(test::random_tokenizer(random), chosen_kernel());
    const SpecialTokens special = random.one_in(4) ? SpecialTokens::kText : SpecialTokens::kMatch;
    PlainEncoder plain(tokenizer, special);
    FastPath fast(tokenizer, special);
    SeamFinder seams(tokenizer);
    cached_by_word += tokenizer.word_scan() != nullptr;
    for (int i = 0; i < 60; ++i) {
      const Buffer<char> padded(test::random_text(random, i == 0 ? 600 : 25));
      const std::string_view text = view(padded);
      INFO("round " << round << ": " << printable(text));
      Buffer<TokenId> plain_ids;
      plain.encode(text, Start::kDocument, plain_ids);
      const Ids expected(plain_ids.begin(), plain_ids.end());

      Ids whole;
      fast.encode(text, Start::kDocument, whole);
      REQUIRE(whole == expected);

      Ids in_parts;
      for (size_t at = 0; at < text.size(); ++cuts) {
        const size_t end =
            seams.find(text, at + 1 + random.below(4), text.size()).value_or(text.size());
        fast.encode(text.substr(at, end - at), at == 0 ? Start::kDocument : Start::kContinued,
                    in_parts);
        at = end;
      }
      REQUIRE(in_parts == expected);
      REQUIRE(fast.special_matches() == 2 * plain.special_matches());
    }
  }
  CHECK(cuts > 100000);
  CHECK(cached_by_word > 50);
}

TEST_CASE("Unigram fragments give the ids of the whole piece, though rounding settles ties",
          "[tokenizer]") {
  constexpr std::string_view kTokens[] = {"<unk>", "\u2581", "\u2581x", "x", "xx", "0",  "00",
                                          "000",   "-",      "--",      "<", ">",  "unk"};
  constexpr std::string_view kFragments[] = {"x", "0", "0", "00", "-", "--", "?", "<unk>", "<s>"};
  test::Random random(9);
  size_t ties_that_the_lead_settles = 0;
  for (int round = 0; round < 30; ++round) {
    TokenizerSpec spec;
    spec::Unigram unigram{.unknown = 0, .unknown_score = -40};
    for (const std::string_view token : kTokens) {
      spec.vocabulary.add(token, unigram.scores.size());
      unigram.scores.push_back(-7 - double(random.below(1000)) / 333);
    }
    spec.model = unigram;
    spec.normalizers = {spec::CharMap::kLowercase};
    spec.pre_tokenizers = {
        spec::MarkSpaces{"\u2581", spec::Prefix(round % 3)},
        spec::Split{spec::Pattern{.text = "\u2581"}, spec::Delimiters::kMergedWithNext}};
    spec.added_tokens = {
        {.content = "<s>", .id = 20, .special = true, .normalized = round % 2 == 0}};
    const Tokenizer tokenizer(std::move(spec), chosen_kernel());
    REQUIRE(tokenizer.cut_at({'x', '0'}) == Cut::kIfClear);
    PlainEncoder plain(tokenizer, SpecialTokens::kMatch);
    FastPath fast(tokenizer, SpecialTokens::kMatch);
    const auto plain_ids = [&](std::string_view text) {
      Buffer<TokenId> ids;
      plain.encode(view(Buffer<char>(text)), Start::kContinued, ids);
      return Ids(ids.begin(), ids.end());
    };
    for (int i = 0; i < 40; ++i) {
      std::string text;
      while (text.size() < 2000) text += " " + random.mix(kFragments, random.one_in(20) ? 300 : 6);
      Ids ids;
      fast.encode(text, Start::kContinued, ids);
      REQUIRE(ids == plain_ids(text));
    }
    REQUIRE(fast.special_matches() == plain.special_matches());
    const Ids alone = plain_ids("00000");
    const Ids led = plain_ids(" x--x00000");
    ties_that_the_lead_settles += !std::equal(alone.rbegin(), alone.rend(), led.rbegin());
  }
  CHECK(ties_that_the_lead_settles > 0);
}

TEST_CASE("the caches stay right as they grow, fill and replace", "[tokenizer]") {
  test::Random random(8);
  const auto ids_of = [](std::string_view piece) {
    Ids ids(hash_bytes(piece) % 7);
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = TokenId(hash_bytes(piece, i) % (2 * kIdLimit));
    return ids;
  };
  size_t misses = 0;
  PieceQueue queue([&](Misses& missed) {
    for (const std::string_view piece : missed.pieces) {
      missed.ids.append(ids_of(piece));
      missed.ends.push_back(missed.ids.size());
      ++misses;
    }
  });
  constexpr size_t kBatches = 4000;
  for (size_t batch = 0; batch < kBatches; ++batch) {
    Buffer<char> text;
    std::vector<uint32_t> ends;
    Ids expected;
    while (ends.size() < kScanPieces) {
      // Pieces that differ only in trailing NULs must not share a key.
      const size_t number = random.below(random.one_in(2) ? 50 : 1000000);
      const std::string piece =
          std::to_string(number / 8) + std::string(number % 8 * (number % 3 == 0 ? 40 : 2), '\0');
      text.append(piece);
      ends.push_back(uint32_t(text.size()));
      for (const TokenId id : ids_of(piece)) expected.push_back(id);
    }
    Buffer<TokenId> ids;
    std::vector<size_t> marks;
    queue.begin(ids, marks);
    queue.add(text.data(), 0, ends);
    queue.flush();
    REQUIRE(Ids(ids.begin(), ids.end()) == expected);
  }
  CHECK(misses < kBatches * kScanPieces * 3 / 5);
}
