#include "lib/corpus/json/json_faults.hpp"

#include <algorithm>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::json_faults {

std::string_view describe_type(char type) {
  switch (type) {
    case '{': return "an object";
    case '[': return "a list";
    case '"': return "a string";
    case 'n': return "null";
    case 't':
    case 'f': return "a boolean";
    default: return "a number";
  }
}

std::string describe_keys(const Keys& keys) {
  std::vector<std::string> shown;
  for (const std::string& key : keys)
    shown.push_back(shown.size() < kMostKeysShown ? quote(key) : "...");
  return keys.empty() ? "the record has no keys" : "the record has " + join(shown, ", ");
}

std::string syntax(JsonScan::Status status, std::string_view json) {
  std::string_view cause = "check its quotes, commas and brackets";
  const std::string_view trimmed = trim(json);
  if (status == JsonScan::Status::kTooDeep) {
    cause = "it nests more than 1024 deep";
  } else if (!trimmed.starts_with('{') || !trimmed.ends_with('}')) {
    cause = "JSONL needs one whole object a line";
  } else if (status == JsonScan::Status::kRawControl) {
    cause = "a string holds a raw tab or other control character";
  } else if (status == JsonScan::Status::kBadEscape) {
    cause = "a string holds a malformed escape";
  }
  return fmt::format("not valid JSON, {}: {}", cause, quote(json));
}

std::string no_object(char type) {
  return fmt::format("the record is {}, not a JSON object", describe_type(type));
}

std::string missing_key(std::string_view key, const Keys& keys) {
  const bool is_chat = std::ranges::any_of(
      keys, [](const std::string& name) { return name == "messages" || name == "conversations"; });
  const bool has_ids = std::ranges::count(keys, "ids") > 0;
  const char* other_way = is_chat ? ", or pass --chat" : has_ids ? ", or pass --ids to encode" : "";
  return fmt::format("the key {} is missing: {}; choose with --key{}", quote(key),
                     describe_keys(keys), key == "text" ? other_way : "");
}

std::string no_text(std::string_view key, char type, const Keys& keys) {
  return fmt::format("the key {} holds {}, not text: {}", quote(key), describe_type(type),
                     describe_keys(keys));
}

std::string no_text_in_list(std::string_view key, char type) {
  const bool may_be_ids = key.ends_with("ids") && type >= '0' && type <= '9';
  return fmt::format("the list {} holds {}, not text{}", quote(key), describe_type(type),
                     may_be_ids ? "; if these are token ids, pass --ids" : "");
}

std::string lone_surrogate(std::string_view escape) {
  return fmt::format("the text has a lone surrogate, {}, which is no character", escape);
}

}  // namespace tokmill::json_faults
