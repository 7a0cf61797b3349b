#include "formats/tokenizer/transformers/class_frames.hpp"

#include "formats/base/error.hpp"
#include "formats/tokenizer/components.hpp"

namespace tokmill::transformers {
namespace {

/// Where the class's template takes the place of tokenizer.json's.
bool builds_its_own(const Settings& settings) { return !settings.is_4 || settings.converts; }

TokenId needed_id(const Recipe& recipe, const std::string& token) {
  const TokenId id = recipe.find(token);
  if (id == kNoToken) throw Error("its class needs the token {}, which it lacks", quote(token));
  return id;
}

/// The same around each text of a pair, with these types for the second.
spec::Template around_each(std::vector<TokenId> prefix, std::vector<TokenId> suffix,
                           uint8_t second_type) {
  spec::Template out{std::move(prefix), std::move(suffix), {}, {}};
  const auto append = [&](int8_t sequence, uint8_t type) {
    for (const TokenId id : out.prefix) out.pair.push_back({-1, type, id});
    out.pair.push_back({sequence, type});
    for (const TokenId id : out.suffix) out.pair.push_back({-1, type, id});
  };
  append(0, 0);
  out.single = out.pair;
  append(1, second_type);
  return out;
}

spec::Template between(const Recipe& recipe, const std::string& first, const std::string& last,
                       bool as_roberta) {
  spec::Template out;
  set_bert_template(out, needed_id(recipe, first), needed_id(recipe, last), as_roberta);
  return out;
}

void frame_with(Recipe& recipe, const Settings& settings, bool with_bos, bool with_eos) {
  const auto ids = [&](bool wanted, const char* key) {
    const std::string token = settings.token(key);
    return wanted && !token.empty() ? std::vector{needed_id(recipe, token)}
                                    : std::vector<TokenId>();
  };
  recipe.framing = around_each(ids(with_bos, "bos_token"), ids(with_eos, "eos_token"), 1);
}

}  // namespace

void frame_by_flags(Recipe& recipe, const Settings& settings) {
  frame_with(recipe, settings, settings.flag("add_bos_token"), settings.flag("add_eos_token"));
}

void frame_gpt2(Recipe& recipe, const Settings& settings) {
  if (!settings.converts) return;
  frame_with(recipe, settings, settings.flag("add_bos_token"),
             !settings.is_4 && settings.flag("add_eos_token"));
}

void frame_qwen(Recipe& recipe, const Settings& settings) {
  if (settings.converts && !settings.is_4) frame_by_flags(recipe, settings);
}

void frame_llama(Recipe& recipe, const Settings& settings) {
  if (settings.converts || settings.is_4) frame_by_flags(recipe, settings);
}

void frame_whisper(Recipe& recipe, const Settings& settings) {
  if (!builds_its_own(settings)) return;
  std::vector<TokenId> prefix{needed_id(recipe, "<|startoftranscript|>")};
  for (const char* key : {"language", "task"}) {
    if (settings[key].is_null()) continue;
    const TokenId id = recipe.find("<|" + settings[key].string() + "|>");
    // A language may be given by its name, for which the file's template has the token.
    if (id == kNoToken && !settings.converts) return;
    if (id == kNoToken)
      throw Error("give the {} {} as its token spells it, such as en", key,
                  quote(settings[key].string()));
    prefix.push_back(id);
  }
  if (!settings.flag("predict_timestamps")) prefix.push_back(needed_id(recipe, "<|notimestamps|>"));
  const TokenId end = needed_id(recipe, settings.token("eos_token"));
  recipe.framing = around_each(std::move(prefix), {end}, 1);
  // A pair has its marks only at its ends.
  std::vector<spec::Template::Item>& pair = recipe.framing.pair;
  pair.resize(recipe.framing.prefix.size() + 1);
  pair.insert(pair.end(), {{1, 1}, {-1, 1, end}});
}

void frame_roberta(Recipe& recipe, const Settings& settings) {
  if (builds_its_own(settings))
    recipe.framing =
        between(recipe, settings.token("cls_token"), settings.token("sep_token"), true);
  recipe.framing.trim_offsets = settings.flag("trim_offsets");
  recipe.framing.keeps_first_space = settings.flag("add_prefix_space");
}

void frame_clip(Recipe& recipe, const Settings& settings) {
  if (builds_its_own(settings))
    recipe.framing =
        between(recipe, settings.token("bos_token"), settings.token("eos_token"), true);
}

void frame_t5(Recipe& recipe, const Settings& settings) {
  if (!builds_its_own(settings)) return;
  recipe.framing =
      around_each({}, {needed_id(recipe, settings.is_4 ? "</s>" : settings.token("eos_token"))}, 0);
}

void frame_xlm_roberta(Recipe& recipe, const Settings& settings) {
  if (!builds_its_own(settings)) return;
  recipe.framing = settings.is_4 ? between(recipe, "<s>", "</s>", true)
                                 : between(recipe, settings.token("bos_token"),
                                           settings.token("eos_token"), true);
  recipe.framing.types_later_windows = false;
}

void frame_bert(Recipe& recipe, const Settings& settings) {
  if (!builds_its_own(settings)) return;
  recipe.framing = between(recipe, settings.token("cls_token"), settings.token("sep_token"), false);
  recipe.framing.types_later_windows = false;
}

}  // namespace tokmill::transformers
