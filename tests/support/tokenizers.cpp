#include "tests/support/tokenizers.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill::test {
namespace {

using namespace spec;

constexpr std::string_view kAddedTokens[] = {"<s>",  "<s> a", "<mask>", "the",
                                             "\n\n", "e.",    "  ",     "HTTP"};

Pattern regex(std::string_view text) { return {Pattern::Syntax::kOniguruma, std::string(text)}; }

/// Some of a few rules, as SentencePiece stores them. Each node of the trie gets 256 units.
std::string random_charsmap(Random& random) {
  constexpr std::pair<std::string_view, std::string_view> kRules[] = {
      {"e\u0301", "\u00E9"}, {"a\u0301", "A"}, {"ab", "x"}, {"\uFB01", "fi"},     {"\n", " "},
      {"\x01", ""},          {"\u4E2D", "a"},  {"\r", " "}, {"\u3042\u3099", "b"}};
  constexpr uint32_t kHasValue = 1 << 8;
  std::vector<uint32_t> units(256);
  std::string replacements(1, '\0');
  const auto base_of = [&](uint32_t node) {
    if (units[node] >> 10 == 0) {
      units[node] |= (node ^ uint32_t(units.size())) << 10;
      units.resize(units.size() + 256);
    }
    return node ^ units[node] >> 10;
  };
  for (const auto& [from, to] : kRules) {
    if (random.one_in(2)) continue;
    uint32_t node = 0;
    for (const char byte : from) {
      node = base_of(node) ^ uint8_t(byte);
      units[node] |= uint8_t(byte);
    }
    units[node] |= kHasValue;
    const uint32_t value = base_of(node);
    units[value] = 1U << 31 | uint32_t(replacements.size());
    replacements.append(to).push_back('\0');
  }
  std::string blob;
  append_value(blob, uint32_t(units.size() * sizeof(uint32_t)));
  return blob.append(bytes_of(units)) + replacements;
}

Normalizer random_normalizer(Random& random) {
  const Normalizer choices[] = {UnicodeForm{random.one_in(2), random.one_in(2)},
                                CharMap(random.below(7)),
                                Strip{random.one_in(2), random.one_in(2)},
                                Prepend{"\u2581"},
                                Replace{{.text = " "}, "\u2581"},
                                Replace{{.text = "ab"}, random.one_in(2) ? "" : " "},
                                Replace{regex(" {2,}"), random.one_in(2) ? " " : "\u2581"},
                                Precompiled{random_charsmap(random)},
                                SentencePieceRules{.charsmap = random_charsmap(random),
                                                   .protected_symbols = {"a b"},
                                                   .add_dummy_prefix = random.one_in(2),
                                                   .remove_extra_whitespace = random.one_in(2),
                                                   .whitespace_as_suffix = random.one_in(8)}};
  return random.pick(choices);
}

PreTokenizer random_split_pattern(Random& random) {
  constexpr std::string_view kPatterns[] = {patterns::kGpt2, patterns::kLlama3, patterns::kO200k,
                                            R"( ?\p{L}+(?: \p{L}+)*|\s+(?!\S))",
                                            R"((?=(\d{2})+(?!\d)))"};
  return Split{regex(random.pick(kPatterns))};
}

PreTokenizer random_pre_tokenizer(Random& random) {
  const auto delimiters = Delimiters(random.below(5));
  const PreTokenizer choices[] = {
      Split{spec::CharClass(random.below(4)), delimiters, random.one_in(8)},
      Split{spec::CharClass::kWhitespace, Delimiters::kRemoved},
      Split{Pattern{.text = random.one_in(2) ? " " : "\u2581"}, delimiters},
      Split{regex("[0-9]{2}|th"), delimiters},
      MarkSpaces{random.one_in(3) ? " " : "\u2581", Prefix(random.below(3))},
      random_split_pattern(random),
      FixedLength{3}};
  return random.pick(choices);
}

void add_new(Vocabulary& vocabulary, std::string_view token) {
  if (vocabulary.find(token) == kNoToken) vocabulary.add(token, vocabulary.size());
}

/// Most characters of the awkward text, and short stretches of it.
void add_tokens(Random& random, Vocabulary& vocabulary, bool byte_level, std::string_view affix) {
  for (unsigned byte = 0; byte_level && byte < 256; ++byte)
    add_new(vocabulary, alphabet_char(uint8_t(byte)));
  for (int i = 0; i < 400; ++i) {
    std::string text;
    for (size_t count = 1 + random.below(2); count > 0; --count) {
      const std::string_view fragment =
          random.one_in(6) ? kSpaceMarker : random.pick(kAwkwardFragments);
      byte_level ? append_in_alphabet(text, fragment) : void(text += fragment);
    }
    const std::string front(random.one_in(2) ? affix : "");
    utf8::for_each(text, [&](char32_t, std::string_view character) {
      add_new(vocabulary, front + std::string(character));
      add_new(vocabulary, front + std::string(std::string_view(text.data(), character.end())));
    });
  }
}

spec::Model random_model(Random& random, Vocabulary& vocabulary, bool byte_level) {
  const size_t kind = byte_level ? 0 : random.below(6);
  add_tokens(random, vocabulary, byte_level, kind == 4 ? "##" : "");
  std::vector<uint32_t> ranks(vocabulary.size());
  for (uint32_t& rank : ranks) rank = uint32_t(random.below(300));
  const bool byte_fallback = random.one_in(2);
  for (unsigned byte = 0; byte_fallback && byte < 256; ++byte)
    add_new(vocabulary, byte_token(uint8_t(byte)));
  add_new(vocabulary, "[UNK]");
  if (kind == 4) return WordPiece{.longest_word = 12};
  if (kind == 5) return WordLevel{"[UNK]"};
  if (kind >= 2) {
    Unigram unigram{.unknown = vocabulary.find("[UNK]"),
                    .unknown_score = -50,
                    .byte_fallback = byte_fallback,
                    .running_float_score = kind == 3};
    for (size_t id = 0; id < vocabulary.size(); ++id) {
      unigram.scores.push_back(float(-1 - 0.01 * double(random.below(3000))));
      if (id >= ranks.size()) unigram.never_matched.push_back(TokenId(id));
    }
    return unigram;
  }
  ranks.resize(vocabulary.size(), kRankLimit);
  return Bpe{.merges = derive_merges(vocabulary, ranks),
             .unknown = random.one_in(4) ? "" : "[UNK]",
             .fuse_unknown = random.one_in(2),
             .byte_fallback = byte_fallback,
             .ignore_merges = random.one_in(4)};
}

}  // namespace

TokenizerSpec random_tokenizer(Random& random) {
  TokenizerSpec out;
  for (size_t n = random.below(3); n > 0; --n) out.normalizers.push_back(random_normalizer(random));
  for (size_t n = random.below(3); n > 0; --n)
    out.pre_tokenizers.push_back(random_pre_tokenizer(random));
  const bool byte_level = random.one_in(3);
  if (byte_level && !random.one_in(4)) out.pre_tokenizers.push_back(random_split_pattern(random));
  if (byte_level) out.pre_tokenizers.emplace_back(ByteAlphabet{});
  out.model = random_model(random, out.vocabulary, byte_level);
  // As in SentencePiece's own files, which are the only ones with such a model.
  const auto* unigram = std::get_if<Unigram>(&out.model);
  if (unigram != nullptr && unigram->running_float_score) {
    out.pre_tokenizers.clear();
    return out;
  }
  TokenId id = out.vocabulary.id_end();
  for (const std::string_view content : kAddedTokens) {
    if (!random.one_in(3)) continue;
    out.added_tokens.push_back({.content = std::string(content),
                                .id = id++,
                                .special = random.one_in(2),
                                .normalized = random.one_in(2),
                                .lstrip = random.one_in(5),
                                .rstrip = random.one_in(5),
                                .single_word = random.one_in(5)});
  }
  return out;
}

std::string random_text(Random& random, size_t most_fragments) {
  static const auto kFragments = [] {
    std::vector<std::string_view> all(std::begin(kAwkwardFragments), std::end(kAwkwardFragments));
    all.insert(all.end(), std::begin(kAddedTokens), std::end(kAddedTokens));
    all.insert(all.end(), {"<s", "mask>", " ", " ", " ", "a ", " b", "Word", "e\u0301", "ab", "eee",
                           "(a", "1.2"});
    return all;
  }();
  return random.mix(kFragments, most_fragments);
}

}  // namespace tokmill::test
