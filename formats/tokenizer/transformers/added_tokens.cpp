#include "formats/tokenizer/transformers/added_tokens.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "formats/base/error.hpp"
#include "formats/tokenizer/transformers/class_steps.hpp"

namespace tokmill::transformers {
namespace {

using spec::AddedToken;

struct NamedToken {
  AddedToken token;
  bool has_flags = false;  // It is more than a string.
};
using NamedTokens = std::vector<NamedToken>;

void append_named(NamedTokens& to, const Json& value) {
  if (value.is_array()) {
    for (const Json& item : value.array()) append_named(to, item);
  } else if (!value.is_null()) {
    to.push_back({read_added_token(value, true), value.is_object()});
  }
}

/// T5's class adds them to the list that starts at `first`, unless it has some.
void append_extra_ids(NamedTokens& named, size_t first, const TokenizerClass& kind,
                      const Settings& settings) {
  const auto is_extra_id = [](const NamedToken& other) {
    return other.token.content.find("<extra_id_") != std::string::npos;
  };
  if (!kind.has_extra_ids ||
      std::any_of(named.begin() + ptrdiff_t(first), named.end(), is_extra_id))
    return;
  for (const std::string& content : extra_id_tokens(settings)) append_named(named, content);
}

/// Those with roles that only this model has, such as "image_token".
void append_own_roles(NamedTokens& to, const Json& roles) {
  if (!roles.is_object()) return;
  for (const auto& [role, value] : roles.object()) append_named(to, value);
}

/// In the order of the ids that the configs give them. Configs from before "added_tokens_decoder"
/// leave that to added_tokens.json and tokenizer.json.
std::vector<AddedToken> listed_tokens(const Settings& settings, const FileTokens& files) {
  const Configs& configs = settings.configs;
  std::map<TokenId, AddedToken> by_id = read_listed_tokens(configs.tokenizer);
  if (configs.added_tokens.is_object()) {
    NamedTokens special;
    for (const std::string_view role : kTokenRoles) {
      if (settings.is_configured(role)) append_named(special, settings[role]);
    }
    const char* more = "additional_special_tokens";
    append_named(special, configs.tokenizer[more]);
    if (settings.is_4) append_named(special, configs.special_tokens_map[more]);
    for (const auto& [content, id] : configs.added_tokens.object()) {
      const bool is_special =
          std::any_of(special.begin(), special.end(),
                      [&text = content](auto& named) { return named.token.content == text; });
      by_id[TokenId(id.count())] = read_added_token(content, is_special);
    }
  }
  if (!configs.tokenizer.contains("added_tokens_decoder")) {
    for (const AddedToken& token : files.of_tokenizer_json) by_id[token.id] = token;
  }
  std::vector<AddedToken> tokens;
  tokens.reserve(by_id.size());
  for (auto& [id, token] : by_id) tokens.push_back(std::move(token));
  return tokens;
}

/// A token that is configured for a role has the flags with which it is listed, if it is.
NamedTokens tokens_by_role(const TokenizerClass& kind, const Settings& settings,
                           std::span<const AddedToken> listed) {
  using Strings = TokenizerClass::Strings;
  NamedTokens named;
  for (const std::string_view role : kTokenRoles) {
    if (settings[role].is_null()) continue;
    append_named(named, settings[role]);
    auto& [token, has_flags] = named.back();
    const auto same =
        std::find_if(listed.begin(), listed.end(),
                     [&content = token.content](auto& other) { return other.content == content; });
    if (same != listed.end() && settings.is_configured(role)) {
      token = *same;
      token.special = has_flags = true;
    }
    if (has_flags || !settings.is_4) continue;
    if (role == "mask_token" && kind.mask_strips_left_in_4) {
      token.lstrip = has_flags = true;
    } else if (settings.converts && kind.strings_in_4 != Strings::kIfNew) {
      token.normalized = kind.strings_in_4 == Strings::kAlwaysNormalized;
      has_flags = true;
    }
  }
  return named;
}

void append_others_in_4(NamedTokens& named, const TokenizerClass& kind, const Settings& settings) {
  const size_t first = named.size();
  append_named(named, settings.configs.tokenizer["additional_special_tokens"]);
  append_named(named, settings.configs.special_tokens_map["additional_special_tokens"]);
  append_extra_ids(named, first, kind, settings);
  // Only Transformers 5 writes a list here.
  const Json& extra = settings["extra_special_tokens"];
  extra.is_array() ? append_named(named, extra) : append_own_roles(named, extra);
}

void append_others_in_5(NamedTokens& named, const TokenizerClass& kind, const Settings& settings,
                        const FileTokens& files) {
  const Configs& configs = settings.configs;
  const size_t first_own = named.size();
  for (const Json* config : {&configs.tokenizer, &configs.special_tokens_map}) {
    if (!config->is_object()) continue;
    for (const auto& [key, value] : config->object()) {
      const bool is_token = value.is_string() || value.contains("content");
      if (key.ends_with("_token") && is_token &&
          std::count(kTokenRoles, std::end(kTokenRoles), key) == 0)
        append_named(named, value);
    }
  }
  const Json& extra = settings["extra_special_tokens"];
  append_own_roles(named, extra);
  if (named.size() == first_own) append_own_roles(named, settings["model_specific_special_tokens"]);

  // Of these lists, only the first that is there counts.
  const Json& configured = configs.tokenizer["additional_special_tokens"];
  const bool has_own_roles = extra.is_object() && !extra.object().empty();
  if (extra.is_array() && (!extra.array().empty() || configured.is_null()))
    return append_named(named, extra);
  if (configs.tokenizer.contains("additional_special_tokens") && !has_own_roles)
    return append_named(named, configured);
  const size_t first = named.size();
  if (settings.converts && kind.arrange != nullptr) {
    for (const AddedToken& token : files.of_sentencepiece) named.push_back({token, true});
  } else {
    append_named(named, settings["additional_special_tokens"]);
  }
  append_extra_ids(named, first, kind, settings);
}

using Flagged = std::tuple<std::string, bool, bool, bool, bool, bool>;

Flagged with_flags(const AddedToken& token) {
  return {token.content, token.special, token.normalized,
          token.lstrip,  token.rstrip,  token.single_word};
}

/// The tokenizers library of Transformers 4 passes over a token that it `has_had` with the same
/// flags. It goes on matching a token where it first did, before normalization or after, if that
/// was as a special one; and otherwise in both places.
void add_in_4(Recipe& recipe, AddedToken token, std::set<Flagged>& has_had) {
  if (!has_had.insert(with_flags(token)).second) return;
  if (const AddedToken* earlier = recipe.find_added(token.content))
    token.normalized = earlier->normalized && (earlier->special || token.normalized);
  recipe.add(std::move(token));
}

void add_all_in_4(Recipe& recipe, std::span<const AddedToken> listed, const NamedTokens& named,
                  const FileTokens& files) {
  std::set<Flagged> has_had;
  for (const AddedToken& token : recipe.added_tokens()) has_had.insert(with_flags(token));
  for (const AddedToken& token : files.of_sentencepiece) add_in_4(recipe, token, has_had);
  for (const AddedToken& token : listed) add_in_4(recipe, token, has_had);
  std::set<std::string_view> seen;
  for (const auto& [token, has_flags] : named) {
    if (!seen.insert(token.content).second) continue;
    if (has_flags || recipe.find_added(token.content) == nullptr) add_in_4(recipe, token, has_had);
  }
}

/// A token that is not listed has the flags with which it is named last.
void add_all_in_5(Recipe& recipe, std::span<const AddedToken> listed, const NamedTokens& named,
                  TokenizerClass::Again again) {
  using Again = TokenizerClass::Again;
  for (const AddedToken& token : listed) recipe.add(token);
  std::vector<AddedToken> unlisted;
  std::set<std::pair<Flagged, bool>> seen;
  for (const auto& [token, has_flags] : named) {
    const bool is_repeated = !seen.emplace(with_flags(token), has_flags).second;
    if (!is_repeated && recipe.find_added(token.content) == nullptr) unlisted.push_back(token);
  }
  for (const AddedToken& token : unlisted) recipe.add(token);
  for (const auto& [token, has_flags] : named) {
    if (again == Again::kAsNamed) recipe.add(token);
    if (again == Again::kWithoutFlags) recipe.add({.content = token.content, .special = true});
  }
}

}  // namespace

void add_configured_tokens(Recipe& recipe, const TokenizerClass& kind, const Settings& settings,
                           const FileTokens& files) {
  const std::vector<AddedToken> listed = listed_tokens(settings, files);
  NamedTokens named = tokens_by_role(kind, settings, listed);
  if (settings.is_4) {
    append_others_in_4(named, kind, settings);
    add_all_in_4(recipe, listed, named, files);
  } else {
    append_others_in_5(named, kind, settings, files);
    add_all_in_5(recipe, listed, named, kind.again_in_5);
  }
}

}  // namespace tokmill::transformers
