#include <charconv>
#include <cmath>

#include "formats/base/error.hpp"
#include "formats/base/json_dom.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/components.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

namespace dom = simdjson::dom;
static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

Json member(dom::element object, std::string_view key) {
  dom::element value;
  return object[key].get(value) == simdjson::SUCCESS ? to_json(value) : Json();
}

/// Runs `read`, and reports any fault as one of the named part of the file.
template <typename Read>
void read_part(std::string_view name, Read&& read) {
  with_place(name, [&] {
    try {
      read();
    } catch (const simdjson::simdjson_error& error) {
      throw Error("{}", error.what());
    }
  });
}

dom::element parse(dom::parser& parser, const Buffer<char>& file) {
  const std::string_view text = utf8::without_mark(view(file));
  dom::element root;
  if (const auto error = parser.parse(text.data(), text.size(), false).get(root)) {
    throw Error("not valid JSON, perhaps cut short: {}", simdjson::error_message(error));
  }
  return root;
}

void read_vocabulary(Vocabulary& out, dom::object tokens) {
  out.reserve(tokens.size());
  for (const auto entry : tokens) out.add(entry.key, uint64_t(entry.value));
}

spec::Bpe read_bpe(dom::element model, const Vocabulary& vocabulary) {
  double dropout = 0;
  if (model["dropout"].get(dropout) == simdjson::SUCCESS && dropout != 0) {
    throw Error("BPE dropout is not supported, because it makes the ids random; set it to null");
  }
  spec::Bpe bpe;
  bpe.unknown = member(model, "unk_token").string_or("");
  bpe.continuing_prefix = member(model, "continuing_subword_prefix").string_or("");
  bpe.end_suffix = member(model, "end_of_word_suffix").string_or("");
  bpe.fuse_unknown = member(model, "fuse_unk").boolean_or(false);
  bpe.byte_fallback = member(model, "byte_fallback").boolean_or(false);
  bpe.ignore_merges = member(model, "ignore_merges").boolean_or(false);
  const dom::array merges = model["merges"];
  MergeList list(vocabulary, bpe.continuing_prefix.size(), merges.size());
  for (const dom::element merge : merges) {
    merge.is_string() ? list.add_line(merge) : list.add(merge.at(0), merge.at(1));
  }
  bpe.merges = list.finish();
  return bpe;
}

/// Hugging Face's JSON parser divides a number's digits by a power of ten, which can be one bit off
/// the nearest double. That bit decides ties between segmentations, so this rounds the same way.
double as_the_reference_reads(double score) {
  char text[32];
  const char* end = std::to_chars(text, std::end(text), score, std::chars_format::scientific).ptr;
  uint64_t digits = 0;
  int exponent = 1;
  const char* at = text;
  for (; *at != 'e'; ++at) {
    if (*at < '0') continue;
    digits = digits * 10 + uint64_t(*at - '0');
    --exponent;
  }
  exponent += *parse_integer<int>({at + 1 + (at[1] == '+'), end});
  if (exponent >= 0 || exponent < -22) return score;  // Powers of ten are exact up to 1e22.
  double scale = 1;
  for (; exponent < 0; ++exponent) scale *= 10;
  return std::copysign(double(digits) / scale, score);
}

spec::Unigram read_unigram(dom::element model, Vocabulary& vocabulary) {
  spec::Unigram unigram;
  const dom::array entries = model["vocab"];
  vocabulary.reserve(entries.size());
  for (const dom::element entry : entries) {
    vocabulary.add(entry.at(0), unigram.scores.size());
    unigram.scores.push_back(as_the_reference_reads(entry.at(1)));
  }
  if (unigram.scores.empty()) throw Error("the vocabulary is empty");
  if (const Json unknown = member(model, "unk_id"); !unknown.is_null()) {
    if (unknown.count() >= unigram.scores.size()) throw Error("unk_id is not in the vocabulary");
    unigram.unknown = TokenId(unknown.count());
  }
  unigram.unknown_score = unknown_score_for(unigram.scores);
  unigram.byte_fallback = member(model, "byte_fallback").boolean_or(false);
  return unigram;
}

/// Old files leave the type out, and it shows in their fields.
std::string type_of(dom::element model) {
  const auto has = [&](std::string_view key) { return model[key].error() == simdjson::SUCCESS; };
  if (has("type")) return std::string(model["type"]);
  if (has("merges")) return "BPE";
  if (has("max_input_chars_per_word")) return "WordPiece";
  return model["vocab"].is_array() ? "Unigram" : "WordLevel";
}

void read_model(TokenizerSpec& out, dom::element model) {
  const std::string type = type_of(model);
  if (type == "Unigram") {
    out.model = read_unigram(model, out.vocabulary);
    out.spelled_unknown = std::get<spec::Unigram>(out.model).unknown;
    return;
  }
  if (type != "BPE" && type != "WordPiece" && type != "WordLevel") {
    throw Error("the model {} is not supported", quote(type));
  }
  read_vocabulary(out.vocabulary, model["vocab"]);
  if (type == "BPE") {
    out.model = read_bpe(model, out.vocabulary);
  } else if (type == "WordPiece") {
    out.model = spec::WordPiece{member(model, "unk_token").string(),
                                member(model, "continuing_subword_prefix").string(),
                                member(model, "max_input_chars_per_word").count()};
  } else {
    out.model = spec::WordLevel{member(model, "unk_token").string()};
  }
}

/// Hugging Face disregards the ids in the file: a token that the model has keeps the model's id,
/// and the others are numbered in order from the model's size.
void read_added_tokens(TokenizerSpec& out, dom::array entries) {
  const auto* unigram = std::get_if<spec::Unigram>(&out.model);
  size_t next_id = unigram != nullptr ? unigram->scores.size() : out.vocabulary.size();
  Vocabulary seen;  // Content to its place in out.added_tokens.
  seen.reserve(entries.size());
  for (const dom::element entry : entries) {
    const auto flag = [&](std::string_view key, bool fallback) {
      return member(entry, key).boolean_or(fallback);
    };
    const bool special = flag("special", false);
    spec::AddedToken token{.content = std::string(entry["content"]),
                           .special = special,
                           .normalized = flag("normalized", !special),
                           .lstrip = flag("lstrip", false),
                           .rstrip = flag("rstrip", false),
                           .single_word = flag("single_word", false)};
    if (token.content.empty()) continue;
    if (const TokenId place = seen.find(token.content); place != kNoToken) {
      spec::AddedToken& earlier = out.added_tokens[place];
      token.id = earlier.id;
      token.special |= earlier.special;
      earlier = std::move(token);
      continue;
    }
    token.id = out.vocabulary.find(token.content);
    if (token.id == kNoToken) token.id = TokenId(next_id++);
    seen.add(token.content, out.added_tokens.size());
    out.added_tokens.push_back(std::move(token));
  }
}

/// A merges file has no end mark, but one that was cut short leaves a token that two others spell
/// and no merge makes.
void check_merges_are_whole(const spec::Bpe& bpe, const Vocabulary& vocabulary) {
  check_token_sizes(vocabulary);
  std::vector<bool> made(vocabulary.id_end());
  for (const spec::Merge& merge : bpe.merges) made[merge.merged] = true;
  for (TokenId id = 0; id < made.size(); ++id) {
    const std::string_view token = vocabulary.token(id);
    const bool may_be_special = token.starts_with('<') || token.starts_with('[');
    if (made[id] || may_be_special) continue;
    for (size_t cut = 1; cut < token.size(); ++cut) {
      if (vocabulary.find(token.substr(0, cut)) == kNoToken ||
          vocabulary.find(token.substr(cut)) == kNoToken)
        continue;
      throw Error("no merge makes the token {}; the merges file seems cut short", quote(token));
    }
  }
}

}  // namespace

std::optional<TokenizerSpec> read_tokenizer_json(const Buffer<char>& file, Json* components) {
  dom::parser parser;
  const dom::element root = parse(parser, file);
  if (!root["model"].is_object()) {
    dom::object tokens;
    const bool is_object = root.get(tokens) == simdjson::SUCCESS && tokens.size() > 0;
    if (is_object && std::all_of(tokens.begin(), tokens.end(),
                                 [](auto entry) { return entry.value.is_uint64(); })) {
      return std::nullopt;
    }
    throw Error("this JSON is not a tokenizer: it has no \"model\"");
  }
  TokenizerSpec out;
  read_part("normalizer", [&] { add_normalizer(out, member(root, "normalizer")); });
  read_part("pre_tokenizer", [&] { add_pre_tokenizer(out, member(root, "pre_tokenizer")); });
  read_part("post_processor", [&] { add_post_processor(out, member(root, "post_processor")); });
  read_part("decoder", [&] { add_decoder(out, member(root, "decoder")); });
  read_part("model", [&] { read_model(out, root["model"]); });
  for (const char* name : {"normalizer", "pre_tokenizer", "decoder"}) {
    if (components != nullptr) components->set(name, member(root, name));
  }
  if (root["added_tokens"].error() == simdjson::SUCCESS) {
    read_part("added_tokens", [&] { read_added_tokens(out, root["added_tokens"]); });
  }
  return out;
}

TokenizerSpec read_bare_bpe(const Buffer<char>& vocab, std::string_view merges) {
  TokenizerSpec out;
  dom::parser parser;
  read_part("vocabulary", [&] { read_vocabulary(out.vocabulary, parse(parser, vocab)); });
  if (out.vocabulary.find(alphabet_char(' ')) == kNoToken) {
    throw Error(
        "this vocabulary is not byte-level, so its splitting rules are unknown; "
        "use the model's tokenizer.json");
  }
  MergeList list(out.vocabulary, 0, out.vocabulary.size());
  for_each_line(merges, [&](std::string_view line, size_t) {
    if (!line.empty()) list.add_line(line);
  });
  spec::Bpe bpe{.merges = list.finish()};
  if (bpe.merges.empty()) throw Error("the merges file holds no merge");
  check_merges_are_whole(bpe, out.vocabulary);
  out.model = std::move(bpe);
  return out;
}

TokenizerSpec read_vocab_and_merges(const Buffer<char>& vocab, std::string_view merges,
                                    std::string_view pattern) {
  TokenizerSpec out = read_bare_bpe(vocab, merges);
  const spec::Pattern split{spec::Pattern::Syntax::kOniguruma,
                            std::string(pattern.empty() ? patterns::kGpt2 : pattern)};
  out.pre_tokenizers = {spec::Split{split}, spec::ByteAlphabet{}};
  out.decoders = {spec::ByteAlphabet{}};
  if (const TokenId id = out.vocabulary.find("<|endoftext|>"); id != kNoToken) {
    out.added_tokens.push_back({.content = "<|endoftext|>", .id = id, .special = true});
  }
  return out;
}

}  // namespace tokmill
