#include "formats/tokenizer/transformers/class_steps.hpp"

#include <algorithm>

#include "formats/base/error.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill::transformers {
namespace {

Json step(const char* type, Json::Object members = {}) {
  members.emplace_back("type", type);
  return members;
}

/// Null steps do nothing.
Json in_order(const char* kind, Json::Array steps) {
  return step("Sequence", {{kind, std::move(steps)}});
}

Json byte_level(bool adds_prefix, bool splits = true) {
  return step("ByteLevel", {{"add_prefix_space", adds_prefix}, {"use_regex", splits}});
}

Json split_by(std::string_view regex, const char* behavior = "Isolated", bool invert = false) {
  return step(
      "Split",
      {{"pattern", Json::Object{{"Regex", regex}}}, {"behavior", behavior}, {"invert", invert}});
}

Json replacing(const char* kind, std::string_view pattern, std::string_view content) {
  return step("Replace", {{"pattern", Json::Object{{kind, pattern}}}, {"content", content}});
}

Json metaspace(bool adds_prefix, bool is_legacy, bool splits) {
  const char* scheme = is_legacy ? "always" : "first";
  return step("Metaspace", {{"replacement", kSpaceMarker},
                            {"prepend_scheme", adds_prefix ? scheme : "never"},
                            {"split", splits}});
}

/// The character map that the recipe has, from tokenizer.json or from a SentencePiece model.
Json character_map(const Json& normalizer) {
  if (normalizer["type"] == Json("Precompiled")) return normalizer;
  if (!normalizer["normalizers"].is_array()) return {};
  for (const Json& inner : normalizer["normalizers"].array()) {
    if (inner["type"] == Json("Precompiled")) return inner;
  }
  return {};
}

void set_byte_level(Recipe& recipe, Json normalizer, Json pre_tokenizer) {
  recipe.normalizer = std::move(normalizer);
  recipe.pre_tokenizer = std::move(pre_tokenizer);
  recipe.decoder = step("ByteLevel");
  recipe.model = spec::Bpe{};
}

void set_qwen(Recipe& recipe, std::string_view pattern, bool adds_prefix) {
  set_byte_level(recipe, step("NFC"),
                 in_order("pretokenizers", {split_by(pattern), byte_level(adds_prefix, false)}));
}

/// Transformers 4 converts a SentencePiece model to its own kind, which the recipe has by now.
void use_byte_fallback(Recipe& recipe, const Settings& settings, std::string unknown_in_5,
                       bool strips_prefix) {
  if (!settings.is_4)
    recipe.model = spec::Bpe{.unknown = std::move(unknown_in_5), .fuse_unknown = true};
  if (auto* bpe = std::get_if<spec::Bpe>(&recipe.model)) bpe->byte_fallback = true;
  if (auto* unigram = std::get_if<spec::Unigram>(&recipe.model)) unigram->byte_fallback = true;
  Json::Array decoders{replacing("String", kSpaceMarker, " "), step("ByteFallback"), step("Fuse")};
  if (strips_prefix)
    decoders.push_back(step("Strip", {{"content", " "}, {"start", 1}, {"stop", 0}}));
  recipe.decoder = in_order("decoders", std::move(decoders));
}

void set_unigram_steps(Recipe& recipe, const Settings& settings, const Json& marking) {
  recipe.decoder = marking;
  if (settings.is_4) {
    const Json strip = step("Strip", {{"strip_left", false}, {"strip_right", true}});
    recipe.normalizer = in_order("normalizers", {character_map(recipe.normalizer), strip,
                                                 replacing("Regex", " {2,}", kSpaceMarker)});
    recipe.pre_tokenizer = marking;
  } else {
    recipe.normalizer = character_map(recipe.normalizer);
    recipe.pre_tokenizer = in_order("pretokenizers", {step("WhitespaceSplit"), marking});
  }
}

void set_bert_options(Json& normalizer, const Settings& settings) {
  normalizer.set("lowercase", settings["do_lower_case"]);
  normalizer.set("strip_accents", settings["strip_accents"]);
  normalizer.set("handle_chinese_chars", settings["tokenize_chinese_chars"]);
}

/// Has every ByteLevel step in it add a space.
Json with_prefix_space(const Json& pre_tokenizer) {
  Json changed = pre_tokenizer;
  if (pre_tokenizer["type"] == Json("ByteLevel")) changed.set("add_prefix_space", true);
  if (!pre_tokenizer["pretokenizers"].is_array()) return changed;
  Json::Array steps;
  for (const Json& inner : pre_tokenizer["pretokenizers"].array())
    steps.push_back(with_prefix_space(inner));
  changed.set("pretokenizers", std::move(steps));
  return changed;
}

void rename_first(std::vector<ScoredPiece>& pieces, const std::vector<std::string>& names,
                  size_t count) {
  if (pieces.size() < count) throw Error("the model has only {} pieces", pieces.size());
  pieces.erase(pieces.begin(), pieces.begin() + ptrdiff_t(count));
  for (auto name = names.rbegin(); name != names.rend(); ++name)
    pieces.insert(pieces.begin(), {*name});
}

/// For Llama and T5. A null means no, though leaving it out means yes. A class that passes over its
/// tokenizer.json fills in that null itself.
bool adds_prefix_in_4(const Settings& settings) {
  const bool is_left_out =
      !settings.is_configured("add_prefix_space") && !settings.has_tokenizer_json();
  return settings["add_prefix_space"].boolean_or(is_left_out);
}

}  // namespace

void build_gpt2(Recipe& recipe, const Settings& settings) {
  set_byte_level(recipe, {}, byte_level(settings.flag("add_prefix_space")));
}

void build_qwen2(Recipe& recipe, const Settings& settings) {
  set_qwen(recipe, patterns::kQwen2, !settings.is_4 && settings.flag("add_prefix_space"));
}

void build_qwen35(Recipe& recipe, const Settings& settings) {
  set_qwen(recipe, patterns::kQwen35, settings.flag("add_prefix_space"));
}

void build_neox(Recipe& recipe, const Settings& settings) {
  set_byte_level(recipe, step("NFC"), byte_level(settings.flag("add_prefix_space")));
}

void build_cohere(Recipe& recipe, const Settings& settings) {
  const Json digits = step("Digits", {{"individual_digits", true}});
  set_byte_level(
      recipe, step("NFC"),
      in_order("pretokenizers", {digits, byte_level(settings.flag("add_prefix_space"))}));
}

void amend_cohere(Recipe& recipe, const Settings& settings) {
  if (settings.flag("add_prefix_space"))
    recipe.pre_tokenizer = with_prefix_space(recipe.pre_tokenizer);
}

void build_clip(Recipe& recipe, const Settings& settings) {
  const std::string pattern =
      fmt::format("{}{}", settings.is_4 ? "" : patterns::kClipTokens, patterns::kClip);
  set_byte_level(
      recipe,
      in_order("normalizers", {step("NFC"), replacing("Regex", "\\s+", " "), step("Lowercase")}),
      in_order("pretokenizers", {split_by(pattern, "Removed", true), byte_level(false)}));
  recipe.model = spec::Bpe{.unknown = settings.token("unk_token"), .end_suffix = "</w>"};
  // The class itself turns the suffix into a space, after the file's decoder.
  recipe.decoder =
      in_order("decoders", {step("ByteLevel"), replacing("String", "</w>", " "),
                            step("Strip", {{"content", " "}, {"start", 0}, {"stop", 1}})});
}

void build_llama(Recipe& recipe, const Settings& settings) {
  const bool adds_prefix =
      settings.is_4 ? adds_prefix_in_4(settings) : settings["add_prefix_space"].boolean_or(true);
  const bool is_legacy = settings["legacy"].boolean_or(settings.is_4);
  use_byte_fallback(recipe, settings, "", adds_prefix);
  if (settings.is_4 && is_legacy) {
    const Json prefix = adds_prefix ? step("Prepend", {{"prepend", kSpaceMarker}}) : Json();
    recipe.normalizer = in_order("normalizers", {prefix, replacing("String", " ", kSpaceMarker)});
    recipe.pre_tokenizer = {};
  } else {
    recipe.normalizer = {};
    recipe.pre_tokenizer = metaspace(adds_prefix, is_legacy, false);
  }
}

void build_gemma(Recipe& recipe, const Settings& settings) {
  use_byte_fallback(recipe, settings, settings.token("unk_token"), false);
  recipe.normalizer = replacing("String", " ", kSpaceMarker);
  recipe.pre_tokenizer = step(
      "Split", {{"pattern", Json::Object{{"String", " "}}}, {"behavior", "MergedWithPrevious"}});
}

void build_t5(Recipe& recipe, const Settings& settings) {
  if (!settings.is_4) {
    recipe.model = spec::Unigram{.unknown = 2};
    return set_unigram_steps(recipe, settings, metaspace(true, true, true));
  }
  const bool adds_prefix = adds_prefix_in_4(settings);
  set_unigram_steps(recipe, settings,
                    metaspace(adds_prefix, settings["legacy"].boolean_or(true), true));
}

void build_xlm_roberta(Recipe& recipe, const Settings& settings) {
  if (!settings.is_4 || std::holds_alternative<spec::Unigram>(recipe.model))
    recipe.model = spec::Unigram{.unknown = 3};
  const bool adds_prefix = settings.is_4 || settings["add_prefix_space"].boolean_or(
                                                !settings.is_configured("add_prefix_space"));
  set_unigram_steps(recipe, settings, metaspace(adds_prefix, true, true));
}

void build_bert(Recipe& recipe, const Settings& settings) {
  recipe.normalizer = step("BertNormalizer");
  set_bert_options(recipe.normalizer, settings);
  recipe.pre_tokenizer = step("BertPreTokenizer");
  recipe.decoder = step("WordPiece");
  recipe.model = spec::WordPiece{.unknown = settings.token("unk_token")};
}

void amend_bert(Recipe& recipe, const Settings& settings) {
  if (recipe.normalizer["type"] == Json("BertNormalizer"))
    set_bert_options(recipe.normalizer, settings);
}

void arrange_llama(std::vector<ScoredPiece>& pieces, const Settings& settings) {
  constexpr TokenId kRenamed = 3;
  if (!settings.is_4) return;
  const auto listed = read_listed_tokens(settings.configs.tokenizer);
  for (TokenId id = 0; id < kRenamed && id < pieces.size(); ++id)
    pieces[id] = {listed.contains(id) ? listed.at(id).content : pieces[id].text};
}

void arrange_gemma(std::vector<ScoredPiece>& pieces, const Settings& settings) {
  if (!settings.is_4) return;
  rename_first(
      pieces,
      {settings.token("pad_token"), settings.token("eos_token"), settings.token("bos_token")}, 3);
  const auto find = [&](std::string_view text) {
    return std::find_if(pieces.begin(), pieces.end(),
                        [&](auto& piece) { return piece.text == text; });
  };
  if (find("\t") == pieces.end() && find("<0x09>") != pieces.end()) *find("<0x09>") = {"\t"};
}

std::vector<std::string> extra_id_tokens(const Settings& settings) {
  constexpr uint64_t kMost = 100'000;
  const uint64_t count = settings["extra_ids"].count_or(0);
  if (count > kMost) throw Error("extra_ids can be at most {}", kMost);
  std::vector<std::string> tokens;
  for (uint64_t i = 0; i < count; ++i) tokens.push_back(fmt::format("<extra_id_{}>", i));
  return tokens;
}

void arrange_t5(std::vector<ScoredPiece>& pieces, const Settings& settings) {
  const std::vector<std::string> extra = extra_id_tokens(settings);
  for (auto token = extra.rbegin(); token != extra.rend(); ++token) pieces.push_back({*token});
}

/// fairseq's four symbols stand in for SentencePiece's three, which moves every id up by one.
void arrange_xlm_roberta(std::vector<ScoredPiece>& pieces, const Settings& settings) {
  const auto name = [&](const char* key, const char* in_4) {
    return settings.is_4 ? in_4 : settings.token(key);
  };
  rename_first(pieces,
               {name("bos_token", "<s>"), name("pad_token", "<pad>"), name("eos_token", "</s>"),
                name("unk_token", "<unk>")},
               3);
  pieces.push_back({name("mask_token", "<mask>")});
}

}  // namespace tokmill::transformers
