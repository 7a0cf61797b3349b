#include "formats/tokenizer/components.hpp"

#include <algorithm>
#include <cassert>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

using namespace spec;

[[noreturn]] void refuse(std::string_view kind, std::string_view name) {
  throw Error("the {} {} is not supported", kind, quote(name));
}

const std::string& character(const Json& value) {
  if (utf8::count(value.string()) != 1) {
    throw Error("expected one character, found {}", quote(value.string()));
  }
  return value.string();
}

Pattern pattern_of(const Json& component) {
  const Json& pattern = component.at("pattern");
  if (pattern["String"].is_null())
    return {Pattern::Syntax::kOniguruma, pattern.at("Regex").string()};
  return {Pattern::Syntax::kLiteral, pattern["String"].string()};
}

Delimiters delimiters_of(const Json& component) {
  const std::string name = component["behavior"].string_or("Isolated");
  if (name == "Removed") return Delimiters::kRemoved;
  if (name == "Isolated") return Delimiters::kIsolated;
  if (name == "MergedWithPrevious") return Delimiters::kMergedWithPrevious;
  if (name == "MergedWithNext") return Delimiters::kMergedWithNext;
  if (name == "Contiguous") return Delimiters::kContiguous;
  refuse("split behavior", name);
}

MarkSpaces metaspace_of(const Json& component) {
  const std::string& marker = character(component.at("replacement"));
  const bool adds_prefix = component["add_prefix_space"].boolean_or(true);
  const std::string scheme = component["prepend_scheme"].string_or("always");
  if (scheme == "never" || !adds_prefix) return {marker, Prefix::kNever};
  if (scheme == "first") return {marker, Prefix::kFirst};
  if (scheme == "always") return {marker, Prefix::kAlways};
  refuse("prepend scheme", scheme);
}

void add_bert_normalizer(std::vector<Normalizer>& steps, const Json& component) {
  const bool lowercase = component["lowercase"].boolean_or(true);
  if (component["clean_text"].boolean_or(true)) steps.emplace_back(CharMap::kBertClean);
  if (component["handle_chinese_chars"].boolean_or(true)) steps.emplace_back(CharMap::kBertChinese);
  if (component["strip_accents"].boolean_or(lowercase)) {
    steps.emplace_back(UnicodeForm{.compose = false, .compatible = false});
    steps.emplace_back(CharMap::kBertAccents);
  }
  if (lowercase) steps.emplace_back(CharMap::kLowercase);
}

TokenId id_of(const Json& value) {
  if (value.count() >= kIdLimit) throw Error("the template's id {} is too large", value.count());
  return TokenId(value.count());
}

/// `[token, id]`, as BertProcessing and RobertaProcessing name their tokens.
TokenId id_in_pair(const Json& pair) {
  if (pair.array().size() != 2) throw Error("expected a token and its id");
  return id_of(pair.array()[1]);
}

std::vector<Template::Item> read_items(const Json& component, std::string_view name) {
  std::vector<Template::Item> items;
  for (const Json& item : component.at(name).array()) {
    const Json& token = item["SpecialToken"];
    const auto type = uint8_t((token.is_null() ? item["Sequence"] : token)["type_id"].count_or(0));
    if (token.is_null()) {
      items.push_back({int8_t(name == "pair" && item["Sequence"]["id"] == Json("B")), type});
      continue;
    }
    for (const Json& id :
         component.at("special_tokens").at(token.at("id").string()).at("ids").array())
      items.push_back({-1, type, id_of(id)});
  }
  return items;
}

void add_template(Template& out, const Json& component) {
  out.single = read_items(component, "single");
  size_t sequences = 0;
  for (const Template::Item& item : out.single) {
    sequences += item.sequence >= 0;
    if (item.sequence < 0) (sequences == 0 ? out.prefix : out.suffix).push_back(item.id);
  }
  if (sequences != 1) throw Error("a template with the text {} times is not supported", sequences);
  try {
    out.pair = read_items(component, "pair");
  } catch (const Error&) {
    out.pair.clear();  // That matters only to those who encode pairs.
  }
}

void add_trimming(Template& out, const Json& component) {
  if (!component["trim_offsets"].boolean_or(true)) return;
  out.trim_offsets = true;
  out.keeps_first_space = component["add_prefix_space"].boolean_or(true);
}

}  // namespace

void add_normalizer(TokenizerSpec& out, const Json& component) {
  if (component.is_null()) return;
  auto& steps = out.normalizers;
  const std::string& type = component.at("type").string();
  if (type == "Sequence") {
    for (const Json& inner : component.at("normalizers").array()) add_normalizer(out, inner);
  } else if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    steps.emplace_back(UnicodeForm{.compose = type.back() == 'C', .compatible = type[2] == 'K'});
  } else if (type == "BertNormalizer") {
    add_bert_normalizer(steps, component);
  } else if (type == "Lowercase") {
    steps.emplace_back(CharMap::kLowercase);
  } else if (type == "StripAccents") {
    steps.emplace_back(CharMap::kStripAccents);
  } else if (type == "Nmt") {
    steps.emplace_back(CharMap::kNmt);
  } else if (type == "ByteLevel") {
    steps.emplace_back(CharMap::kByteAlphabet);
  } else if (type == "Strip") {
    steps.emplace_back(
        Strip{component.at("strip_left").boolean(), component.at("strip_right").boolean()});
  } else if (type == "Prepend") {
    steps.emplace_back(Prepend{component.at("prepend").string()});
  } else if (type == "Replace") {
    steps.emplace_back(Replace{pattern_of(component), component.at("content").string()});
  } else if (type == "Precompiled") {
    auto charsmap = decode_base64(component.at("precompiled_charsmap").string());
    if (!charsmap) throw Error("the character map is not base64");
    steps.emplace_back(Precompiled{std::move(*charsmap)});
  } else {
    refuse("normalizer", type);
  }
}

void add_pre_tokenizer(TokenizerSpec& out, const Json& component) {
  if (component.is_null()) return;
  auto& steps = out.pre_tokenizers;
  const auto split = [&](auto matcher, Delimiters delimiters) {
    steps.emplace_back(Split{std::move(matcher), delimiters});
  };
  const std::string& type = component.at("type").string();
  if (type == "Sequence") {
    for (const Json& inner : component.at("pretokenizers").array()) add_pre_tokenizer(out, inner);
  } else if (type == "ByteLevel") {
    if (component["add_prefix_space"].boolean_or(true)) {
      steps.emplace_back(MarkSpaces{" ", Prefix::kAlways});
    }
    if (component["use_regex"].boolean_or(true)) {
      split(Pattern{Pattern::Syntax::kOniguruma, std::string(patterns::kGpt2)},
            Delimiters::kIsolated);
    }
    steps.emplace_back(ByteAlphabet{});
  } else if (type == "Split") {
    steps.emplace_back(Split{pattern_of(component), delimiters_of(component),
                             component["invert"].boolean_or(false)});
  } else if (type == "Metaspace") {
    const MarkSpaces marking = metaspace_of(component);
    steps.emplace_back(marking);
    if (component["split"].boolean_or(true)) {
      split(Pattern{.text = marking.marker}, Delimiters::kMergedWithNext);
    }
  } else if (type == "WhitespaceSplit") {
    split(CharClass::kWhitespace, Delimiters::kRemoved);
  } else if (type == "Whitespace") {
    split(CharClass::kWhitespace, Delimiters::kRemoved);
    split(CharClass::kWord, Delimiters::kContiguous);
  } else if (type == "BertPreTokenizer") {
    split(CharClass::kWhitespace, Delimiters::kRemoved);
    split(CharClass::kPunctuation, Delimiters::kIsolated);
  } else if (type == "Punctuation") {
    split(CharClass::kPunctuation, delimiters_of(component));
  } else if (type == "Digits") {
    const bool each = component.at("individual_digits").boolean();
    split(CharClass::kNumeric, each ? Delimiters::kIsolated : Delimiters::kContiguous);
  } else if (type == "CharDelimiterSplit") {
    split(Pattern{.text = character(component.at("delimiter"))}, Delimiters::kRemoved);
  } else if (type == "FixedLength") {
    const size_t length = component["length"].count_or(5);
    if (length == 0) throw Error("FixedLength has a length of 0");
    steps.emplace_back(FixedLength{length});
  } else {
    refuse("pre-tokenizer", type);
  }
}

double unknown_score_for(std::span<const double> scores) {
  constexpr double kPenalty = 10;
  assert(!scores.empty());
  return *std::min_element(scores.begin(), scores.end()) - kPenalty;
}

void set_bert_template(Template& out, TokenId first, TokenId separator, bool as_roberta) {
  out.types_later_windows = true;
  out.prefix = {first};
  out.suffix = {separator};
  out.pair = out.single = {{-1, 0, first}, {0}, {-1, 0, separator}};
  if (as_roberta) out.pair.push_back({-1, 0, separator});
  const auto type = uint8_t(as_roberta ? 0 : 1);
  out.pair.insert(out.pair.end(), {{1, type}, {-1, type, separator}});
}

void add_post_processor(TokenizerSpec& out, const Json& component) {
  if (component.is_null()) return;
  Template& frame = out.sequence_template;
  const std::string& type = component.at("type").string();
  if (type == "Sequence") {
    for (const Json& inner : component.at("processors").array()) add_post_processor(out, inner);
  } else if (type == "ByteLevel") {
    add_trimming(frame, component);
  } else if (!frame.prefix.empty() || !frame.suffix.empty()) {
    throw Error("the post-processor {} after another template is not supported", quote(type));
  } else if (type == "TemplateProcessing") {
    add_template(frame, component);
  } else if (type == "BertProcessing" || type == "RobertaProcessing") {
    set_bert_template(frame, id_in_pair(component.at("cls")), id_in_pair(component.at("sep")),
                      type == "RobertaProcessing");
    if (type == "RobertaProcessing") add_trimming(frame, component);
  } else {
    refuse("post-processor", type);
  }
}

void add_decoder(TokenizerSpec& out, const Json& component) {
  auto& steps = out.decoders;
  if (component.is_null()) {
    steps.emplace_back(JoinWithSpaces{});
    return;
  }
  const std::string& type = component.at("type").string();
  if (type == "Sequence") {
    for (const Json& inner : component.at("decoders").array()) add_decoder(out, inner);
  } else if (type == "ByteLevel") {
    steps.emplace_back(ByteAlphabet{});
  } else if (type == "Metaspace") {
    steps.emplace_back(metaspace_of(component));
  } else if (type == "Replace") {
    steps.emplace_back(Replace{pattern_of(component), component.at("content").string()});
  } else if (type == "Fuse") {
    steps.emplace_back(FuseTokens{});
  } else if (type == "ByteFallback") {
    steps.emplace_back(ByteFallback{});
  } else if (type == "Strip") {
    steps.emplace_back(StripToken{character(component.at("content")), component.at("start").count(),
                                  component.at("stop").count()});
  } else if (type == "WordPiece") {
    steps.emplace_back(
        JoinWordPieces{component["prefix"].string_or("##"), component["cleanup"].boolean_or(true)});
  } else if (type == "BPEDecoder") {
    steps.emplace_back(EndOfWord{component.at("suffix").string()});
  } else if (type == "CTC") {
    steps.emplace_back(Ctc{component.at("pad_token").string(),
                           component.at("word_delimiter_token").string(),
                           component.at("cleanup").boolean()});
  } else {
    refuse("decoder", type);
  }
}

}  // namespace tokmill
