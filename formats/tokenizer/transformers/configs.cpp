#include "formats/tokenizer/transformers/configs.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::transformers {

Settings::Settings(const Configs& all, Rules version, Json defaults, bool has_tokenizer_json)
    : configs(all),
      is_4(version == Rules::kTransformers4),
      converts(!has_tokenizer_json),
      has_tokenizer_json_(has_tokenizer_json),
      defaults_(std::move(defaults)) {}

bool Settings::is_configured(std::string_view key) const {
  // Transformers 5 leaves these two to the file's post-processor.
  if (!is_4 && has_tokenizer_json_ && (key == "add_bos_token" || key == "add_eos_token"))
    return false;
  return configs.special_tokens_map.contains(key) || configs.tokenizer.contains(key);
}

const Json& Settings::operator[](std::string_view key) const {
  if (is_configured(key)) {
    const Json& map = configs.special_tokens_map;
    return map.contains(key) ? map[key] : configs.tokenizer[key];
  }
  const Json& own = defaults_[is_4 ? "4" : "5"];
  return own.contains(key) ? own[key] : defaults_[key];
}

std::string Settings::token(std::string_view key) const {
  const Json& value = (*this)[key];
  return value.is_null() ? "" : read_added_token(value, true).content;
}

spec::AddedToken read_added_token(const Json& value, bool is_special) {
  if (!value.is_object())
    return {.content = value.string(), .special = is_special, .normalized = !is_special};
  is_special |= value["special"].boolean_or(false);
  return {.content = value.at("content").string(),
          .special = is_special,
          .normalized = value["normalized"].boolean_or(!is_special),
          .lstrip = value["lstrip"].boolean_or(false),
          .rstrip = value["rstrip"].boolean_or(false),
          .single_word = value["single_word"].boolean_or(false)};
}

std::map<TokenId, spec::AddedToken> read_listed_tokens(const Json& config) {
  std::map<TokenId, spec::AddedToken> tokens;
  const Json& listed = config["added_tokens_decoder"];
  if (listed.is_null()) return tokens;
  with_place("added_tokens_decoder", [&] {
    for (const auto& [number, value] : listed.object()) {
      const auto id = parse_integer<TokenId>(number);
      if (!id || *id >= kIdLimit) throw Error("{} is no id below {}", quote(number), kIdLimit);
      tokens[*id] = read_added_token(value, false);
    }
  });
  return tokens;
}

}  // namespace tokmill::transformers
