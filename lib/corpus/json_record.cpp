#include "lib/corpus/json_record.hpp"

#include <simdjson.h>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

namespace dom = simdjson::dom;

std::string_view describe(dom::element value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return "a list";
  if (value.is_string()) return "a string";
  if (value.is_null()) return "null";
  return value.is_bool() ? "a boolean" : "a number";
}

std::string list_keys(dom::object object) {
  constexpr size_t kMostShown = 12;
  std::vector<std::string> keys;
  for (const auto field : object) {
    keys.push_back(keys.size() < kMostShown ? quote(field.key) : "...");
    if (keys.size() > kMostShown) break;
  }
  return keys.empty() ? "the record has no keys"
                      : "the record has " + join(keys, ", ") + "; choose with --key";
}

std::optional<dom::element> find_field(dom::element parent, std::string_view key) {
  dom::object object;
  if (parent.get(object) != simdjson::SUCCESS) return std::nullopt;
  const auto last_named = [&](std::string_view name) {
    std::optional<dom::element> found;
    for (const auto field : object) {
      if (field.key == name) found = field.value;
    }
    return found;
  };
  std::optional<dom::element> found = last_named(key);
  for (size_t dot = 0; !found && (dot = key.find('.', dot)) != key.npos; ++dot) {
    if (const auto inner = last_named(key.substr(0, dot)))
      found = find_field(*inner, key.substr(dot + 1));
  }
  return found;
}

/// The value of a \uXXXX escape that starts `text`, or 0.
uint32_t escaped_unit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < 6) return 0;
  return parse_integer<uint32_t>(text.substr(2, 4), 16).value_or(0);
}

/// A number or constant that Python reads and simdjson may not.
bool is_python_number(std::string_view word) {
  if (word == "NaN" || word == "Infinity" || word == "-Infinity") return true;
  double value = 0;
  const bool numeric = word.find_first_not_of("+-.0123456789eE") == word.npos;
  return numeric && word.size() > 4 &&
         std::from_chars(word.data(), word.data() + word.size(), value).ptr ==
             word.data() + word.size();
}

/// `json` with 0 for such numbers and `stand_in` for lone surrogates, the first of which it names.
std::string mend(std::string_view json, std::string_view stand_in, std::string& surrogate) {
  std::string out;
  for (bool in_string = false; !json.empty();) {
    size_t size = 1;
    std::string_view replacement;
    if (json[0] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      size = std::max<size_t>(1, std::min(json.find_first_of(",:[]{}\" \t\r\n"), json.size()));
      if (is_python_number(json.substr(0, size))) replacement = "0";
    } else if (const uint32_t unit = escaped_unit(json); unit >> 11 == 0xD800 >> 11) {
      const bool paired = unit < 0xDC00 && escaped_unit(json.substr(6)) >> 10 == 0xDC00 >> 10;
      size = paired ? 12 : 6;
      if (!paired) replacement = stand_in;
      if (!paired && surrogate.empty()) surrogate = json.substr(0, size);
    } else if (json[0] == '\\') {
      size = std::min<size_t>(2, json.size());
    }
    out += replacement.empty() ? json.substr(0, size) : replacement;
    json.remove_prefix(size);
  }
  return out;
}

}  // namespace

struct JsonRecordReader::Parser {
  dom::parser dom;
};

JsonRecordReader::JsonRecordReader(std::string key)
    : key_(std::move(key)), parser_(std::make_unique<Parser>()) {}
JsonRecordReader::~JsonRecordReader() = default;

/// Sets the record, whose texts then live in the parser. False if simdjson rejects the syntax.
bool JsonRecordReader::parse(std::string_view json) {
  record_.texts.clear();
  record_.fault.clear();
  dom::element root;
  if (const auto error = parser_->dom.parse(json.data(), json.size(), false).get(root)) {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    record_.fault = fmt::format("not valid JSON: {} The line starts {}",
                                simdjson::error_message(error), quote(json));
    return false;
  }
  const std::optional<dom::element> value = find_field(root, key_);
  if (!root.is_object()) {
    record_.fault = fmt::format("the record is {}, not a JSON object", describe(root));
  } else if (!value) {
    record_.fault = fmt::format("the key {} is missing: {}", quote(key_), list_keys(root));
  } else if (value->is_string()) {
    record_.texts.emplace_back(*value);
  } else if (!value->is_array()) {
    record_.fault = fmt::format("the key {} holds {}, not text: {}", quote(key_), describe(*value),
                                list_keys(root));
  } else {
    for (const dom::element item : dom::array(*value)) {
      if (!item.is_string()) {
        record_.fault = fmt::format("the list {} holds {}, not text", quote(key_), describe(item));
        break;
      }
      record_.texts.emplace_back(item);
    }
  }
  return true;
}

JsonRecord& JsonRecordReader::read(std::span<char> json, std::vector<Buffer<char>>& spare) {
  record_.repaired = false;
  if (parse({json.data(), json.size()})) {
    char* to = json.data();  // Unescaped text is never longer.
    for (std::string_view& text : record_.texts) {
      text = {to, text.copy(to, text.size())};
      to += text.size();
    }
  } else {
    read_mended({json.data(), json.size()}, spare);
  }
  constexpr size_t kLargestKeptParser = size_t{4} << 20;
  if (json.size() > kLargestKeptParser) parser_ = std::make_unique<Parser>();
  return record_;
}

void JsonRecordReader::read_mended(std::string_view json, std::vector<Buffer<char>>& spare) {
  const std::string valid = utf8::repair(json);
  std::string surrogate;
  const auto texts_with = [&](std::string_view stand_in) {
    parse(view(Buffer<char>(mend(valid, stand_in, surrogate))));
    return std::vector<std::string>(record_.texts.begin(), record_.texts.end());
  };
  // A lone surrogate matters only if it is in the text, where the stand-in then shows.
  const std::vector<std::string> marked = texts_with("?");
  const std::vector<std::string> texts = texts_with(utf8::kReplacement);
  for (size_t i = 0; i < texts.size(); ++i) record_.texts[i] = view(spare.emplace_back(texts[i]));
  const bool readable = record_.fault.empty();
  if (const size_t bad = utf8::find_invalid(json); bad != json.npos) {
    record_.fault = fmt::format("invalid UTF-8: the byte 0x{:02x}", uint8_t(json[bad]));
  } else if (readable && texts != marked) {
    record_.fault =
        fmt::format("the text has a lone surrogate, {}, which is no character", surrogate);
  }
  record_.repaired = readable && !record_.fault.empty();
}

}  // namespace tokmill
