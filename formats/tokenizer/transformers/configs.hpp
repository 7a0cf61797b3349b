#pragma once

#include <map>
#include <string>

#include "formats/base/json.hpp"
#include "formats/tokenizer/rules.hpp"
#include "formats/tokenizer/spec.hpp"

/// What Hugging Face's Transformers makes of a model's folder. docs/models.md has the outline.
namespace tokmill::transformers {

constexpr std::string_view kTokenRoles[] = {"bos_token", "eos_token", "unk_token", "sep_token",
                                            "pad_token", "cls_token", "mask_token"};

/// The files beside a tokenizer. Each is null if there is none.
struct Configs {
  std::string name;  ///< Of the model, as the user gave it.
  Json tokenizer;    ///< tokenizer_config.json
  Json model;        ///< config.json
  // These two count only if the first has no "added_tokens_decoder".
  Json special_tokens_map;
  Json added_tokens;

  bool empty() const {
    return tokenizer.is_null() && model.is_null() && special_tokens_map.is_null() &&
           added_tokens.is_null();
  }
};

/// The arguments that one version gives a tokenizer class's constructor.
class Settings {
 public:
  /// `defaults` has the class's own, and under "4" and "5" those of only one version.
  Settings(const Configs& all, Rules version, Json defaults, bool has_tokenizer_json);

  /// From the configs, or else the default.
  const Json& operator[](std::string_view key) const;
  bool is_configured(std::string_view key) const;
  bool has_tokenizer_json() const { return has_tokenizer_json_; }
  bool flag(std::string_view key) const { return (*this)[key].boolean_or(false); }
  /// The content of a token such as "bos_token", or an empty string.
  std::string token(std::string_view key) const;

  const Configs& configs;
  bool is_4;
  /// The vocabulary comes from the class's own files, and not from tokenizer.json.
  bool converts;

 private:
  bool has_tokenizer_json_;
  Json defaults_;
};

/// A string, or an object with "content" and flags.
spec::AddedToken read_added_token(const Json& value, bool is_special);

/// The "added_tokens_decoder" of a tokenizer_config.json.
std::map<TokenId, spec::AddedToken> read_listed_tokens(const Json& config);

}  // namespace tokmill::transformers
