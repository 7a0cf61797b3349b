#include "lib/tokenizer/encoder.hpp"

#include <map>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/placing_encoder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/tokenizers.hpp"

using namespace tokmill;

namespace {

using Ids = std::vector<TokenId>;

/// Encodes texts with the fast path, each either a document or the continuation of the last.
class FastPath {
 public:
  FastPath(const Tokenizer& tokenizer, SpecialTokens special, Yield yield = Yield::kIds)
      : encoder_(tokenizer, special, yield), resolver_(tokenizer.running_unigram()) {}

  void encode(std::string_view text, Start start, Ids& out) {
    const Buffer<char> padded(text);
    Buffer<TokenId> ids;
    std::vector<size_t> ends;
    Drafts drafts;
    encoder_.begin(drafts);
    encoder_.add(view(padded), start);
    encoder_.finish();
    if (start != Start::kContinued) score_ = 0;
    score_ = resolver_.resolve(drafts, score_, ids, ends);
    out.insert(out.end(), ids.begin(), ids.end());
  }

  uint64_t special_matches() const { return encoder_.special_matches(); }

 private:
  Encoder encoder_;
  DraftResolver resolver_;
  float score_ = 0;
};

/// All that it knows has been through a TableStore's image.
std::unique_ptr<Tokenizer> compile_and_replay(TokenizerSpec spec) {
  struct alignas(TableStore::kAlignment) Line {
    char bytes[TableStore::kAlignment];
  };
  TableStore recording = TableStore::recording();
  recording.add(outline_of(spec));
  const Tokenizer first(std::move(spec), chosen_kernel(), recording);
  const std::string_view image = recording.recorded();
  const auto lines = std::make_shared<std::vector<Line>>(image.size() / sizeof(Line) + 1);
  auto* bytes = reinterpret_cast<char*>(lines->data());
  image.copy(bytes, image.size());
  TableStore store = TableStore::replaying({{bytes, image.size()}, lines});
  return std::make_unique<Tokenizer>(store.next<TokenizerSpec>(), chosen_kernel(), store);
}

}  // namespace

TEST_CASE("cached and cut texts give the plain encoder's ids, whatever the stages", "[tokenizer]") {
  test::Random random(7);
  size_t cuts = 0;
  size_t cached_by_word = 0;
  for (int round = 0; round < 500; ++round) {
    const TokenizerSpec spec = test::random_tokenizer(random);
    // The engines are slow to start.
    const Tokenizer reference(spec, round % 4 == 0 ? plain_kernel() : chosen_kernel());
    const std::unique_ptr<Tokenizer> replayed = compile_and_replay(spec);
    const Tokenizer& tokenizer = *replayed;
    const SpecialTokens special = random.one_in(4) ? SpecialTokens::kText : SpecialTokens::kMatch;
    PlainEncoder plain(reference, special);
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

TEST_CASE("offsets from the cached path are the plain encoder's", "[tokenizer]") {
  test::Random random(11);
  std::map<Yield, int> rounds;
  for (int round = 0; round < 400; ++round) {
    TokenizerSpec spec = test::random_tokenizer(random);
    spec.sequence_template.trim_offsets = random.one_in(3);
    spec.sequence_template.keeps_first_space = random.one_in(2);
    const Tokenizer tokenizer(std::move(spec), chosen_kernel());
    const std::optional<Yield> yield = OffsetFinder::needs(tokenizer);
    if (!yield) continue;
    ++rounds[*yield];
    PlainEncoder plain(tokenizer, SpecialTokens::kMatch);
    FastPath fast(tokenizer, SpecialTokens::kMatch, *yield);
    OffsetFinder finder(tokenizer, SpecialTokens::kMatch);
    for (int i = 0; i < 60; ++i) {
      const Buffer<char> padded(test::random_text(random, i == 0 ? 600 : 25));
      INFO("round " << round << ": " << printable(view(padded)));
      Buffer<TokenId> ids[2];
      Buffer<Offsets> offsets[2];
      plain.encode(view(padded), Start::kDocument, ids[0], &offsets[0]);
      Ids values;
      fast.encode(view(padded), Start::kDocument, values);
      finder.find(view(padded), Start::kDocument, values, ids[1], offsets[1]);
      REQUIRE(std::ranges::equal(ids[0], ids[1]));
      REQUIRE(std::ranges::equal(offsets[0], offsets[1]));
      REQUIRE(fast.special_matches() == plain.special_matches());
    }
  }
  CHECK(rounds[Yield::kIds] > 50);
  CHECK(rounds[Yield::kWordSpans] > 30);
}

TEST_CASE("placed tokens have the characters that the plain encoder's offsets give",
          "[tokenizer]") {
  test::Random random(13);
  int with_sizes = 0;
  for (int round = 0; round < 300; ++round) {
    const Tokenizer tokenizer(test::random_tokenizer(random), chosen_kernel());
    with_sizes +=
        OffsetFinder::needs(tokenizer) == Yield::kIds && !tokenizer.adjoining_sizes().empty();
    PlainEncoder plain(tokenizer, SpecialTokens::kMatch);
    PlacingEncoder placing(tokenizer, SpecialTokens::kMatch);
    for (int i = 0; i < 20; ++i) {
      const Buffer<char> padded(test::random_text(random, 15));
      const std::string_view text = view(padded);
      INFO("round " << round << ": " << printable(text));
      Buffer<TokenId> ids;
      Buffer<Offsets> offsets;
      plain.encode(text, Start::kDocument, ids, &offsets);
      PlacedTokens placed;
      placing.encode(text, {0, uint32_t(text.size())}, placed);
      REQUIRE(std::ranges::equal(placed.ids, ids));
      const auto characters_before = [&](uint32_t byte) {
        return uint32_t(std::ranges::count(text.substr(0, byte), false,
                                           [](char c) { return utf8::is_continuation(c); }));
      };
      for (size_t j = 0; j < ids.size(); ++j) {
        const auto [begin, end] = placed.spans[j];
        const bool starts_within = begin < text.size() && utf8::is_continuation(text[begin]);
        REQUIRE(Span{characters_before(begin) - starts_within, characters_before(end)} ==
                offsets[j].span);
      }
    }
  }
  CHECK(with_sizes > 20);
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
