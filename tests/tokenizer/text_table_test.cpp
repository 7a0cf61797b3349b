#include "lib/tokenizer/text_table.hpp"

#include "formats/base/error.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

std::vector<spec::Decoder> random_decoder_steps(test::Random& random) {
  const std::string marker(kSpaceMarker);
  const spec::Decoder steps[] = {
      spec::ByteAlphabet{},
      spec::MarkSpaces{marker, spec::Prefix::kAlways},
      spec::MarkSpaces{marker, spec::Prefix::kNever},
      spec::Replace{{.text = marker}, " "},
      spec::Replace{{.text = random.one_in(2) ? "x" : "ab"}, ""},
      spec::FuseTokens{},
      spec::JoinWithSpaces{},
      spec::ByteFallback{},
      spec::StripToken{" ", 1, random.below(2)},
      spec::JoinWordPieces{"##", random.one_in(2)},
      spec::EndOfWord{"</w>"},
      spec::SentencePieceText{{"<s>"}, "<unk>", " ? ", random.one_in(2), random.one_in(2)}};
  if (random.one_in(8)) return {steps[3], steps[7], steps[5], steps[8]};
  std::vector<spec::Decoder> chosen;
  for (size_t count = random.below(4); count > 0; --count) chosen.push_back(random.pick(steps));
  return chosen;
}

}  // namespace

TEST_CASE("the table of texts decodes as the decoder's own steps do", "[tokenizer]") {
  // clang-format off
  constexpr std::string_view kTokens[] = {
      "<unk>", "<s>", "a", "b", "x", "\u2581", "\u2581\u2581", "\u2581a", " ", "##a", "##", ".", "n't", "'",
      "a</w>", "\u0120a", "\u00C3", "\u00A9", "<0x20>", "<0x41>", "<0xC3>", "<0xA9>", "<0x4x1>",
      "fifteen-bytes-a", "sixteen-bytes-ab", "\u2581one\u2581long\u2581token"};
  // clang-format on
  test::Random random(3);
  size_t by_table = 0;
  for (int round = 0; round < 1500; ++round) {
    TokenizerSpec spec;
    // One id has no token.
    for (size_t i = 0; i < std::size(kTokens); ++i) spec.vocabulary.add(kTokens[i], i + (i > 3));
    spec.model = spec::WordLevel{"<unk>"};
    spec.decoders = random_decoder_steps(random);
    const Tokenizer tokenizer(std::move(spec), chosen_kernel());
    const std::optional<TextTable> table = TextTable::of(tokenizer);
    for (int i = 0; table && i < 40; ++i) {
      std::vector<int64_t> few(1 + random.below(4));
      for (int64_t& id : few) id = int64_t(random.below(tokenizer.vocabulary_size()));
      std::vector<int64_t> ids(random.below(i == 0 ? 1500 : 7));
      for (int64_t& id : ids) id = random.pick(few);
      std::string expected = "before";
      tokenizer.decode(std::vector<TokenId>(ids.begin(), ids.end()), expected);
      std::string found = "before";
      const bool has_decoded = table->decode(ids, found);
      INFO("round " << round << ": " << printable(expected));
      REQUIRE(found == (has_decoded ? expected : "before"));
      by_table += has_decoded;
    }
  }
  CHECK(by_table > 25000);
}
