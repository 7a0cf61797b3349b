#include "formats/tokenizer/transformers/class_choice.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "formats/base/strings.hpp"
#include "formats/tokenizer/transformers/classes.hpp"

namespace tokmill::transformers {
namespace {

/// The classes that some values of "model_type" stand for.
struct ModelTypes {
  std::string_view in_4;
  std::string_view in_5;
  bool overrides_in_5 = false;  // Whichever class the configs name.
  std::string_view types;
};

#include "formats/tokenizer/transformers/model_types.inc"

ModelTypes find_type(const Json& type) {
  for (const ModelTypes& row : kModelTypes) {
    if (type.is_string() && is_among(type.string(), row.types)) return row;
  }
  return {};
}

std::string declared_class(const Configs& configs) {
  std::string name = configs.tokenizer["tokenizer_class"].string_or("");
  if (name.empty()) name = configs.model["tokenizer_class"].string_or("");
  return name.ends_with("Fast") ? name.substr(0, name.size() - 4) : name;
}

bool is_plain_by_name(const std::string& name) {
  return std::any_of(std::begin(kPlainModels), std::end(kPlainModels), [&](const char* pattern) {
    return fnmatch(pattern, ascii_lower(name).c_str(), 0) == 0;
  });
}

/// Transformers 5 distrusts the declared class, since it would replace the file's steps.
std::string choose_in_5(const Configs& configs, bool is_byte_level) {
  std::string declared = declared_class(configs);
  const ModelTypes type = find_type(configs.model["model_type"]);
  const Json& own_code = configs.tokenizer["auto_map"];
  if (own_code.is_array() || own_code.contains("AutoTokenizer"))
    return declared.empty() ? std::string(type.in_5) : declared;
  if (is_plain_by_name(configs.name)) return "";
  if (declared.empty()) return std::string(type.in_5);
  const bool overrides =
      type.overrides_in_5 || find_type(configs.model["model_name"]).overrides_in_5;
  if (declared == "LlamaTokenizer" && is_byte_level && !overrides) return "";
  if (type.in_5 == "TokenizersBackend") return "";
  return overrides && !type.in_5.empty() ? std::string(type.in_5) : declared;
}

}  // namespace

std::string choose_class(const Configs& configs, Rules version, bool is_byte_level) {
  if (version == Rules::kTransformers5) return choose_in_5(configs, is_byte_level);
  const std::string declared = declared_class(configs);
  return declared.empty() ? std::string(find_type(configs.model["model_type"]).in_4) : declared;
}

}  // namespace tokmill::transformers
