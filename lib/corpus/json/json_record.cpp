#include "lib/corpus/json/json_record.hpp"

#include <simdjson.h>

#include <random>

#include "formats/base/error.hpp"
#include "formats/base/json.hpp"
#include "formats/base/python_json.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_faults.hpp"
#include "lib/corpus/json/json_string.hpp"

namespace tokmill {
namespace {

namespace dom = simdjson::dom;

/// simdjson takes up to twenty times this.
constexpr size_t kLargestParsed = size_t{1} << 20;
/// A wrong guess at where the text is costs two copies of the record.
constexpr size_t kLargestGuessed = size_t{16} << 20;

/// As json_faults takes it.
char type_of(dom::element value) {
  if (value.is_object()) return '{';
  if (value.is_array()) return '[';
  if (value.is_string()) return '"';
  if (value.is_null()) return 'n';
  return value.is_bool() ? 't' : '0';
}

json_faults::Keys first_keys(dom::object object) {
  json_faults::Keys keys;
  for (const auto field : object) {
    keys.emplace_back(field.key);
    if (keys.size() > json_faults::kMostKeysShown) break;
  }
  return keys;
}

JsonScan::Status status_of_error(simdjson::error_code error) {
  switch (error) {
    case simdjson::DEPTH_ERROR: return JsonScan::Status::kTooDeep;
    case simdjson::UNESCAPED_CHARS: return JsonScan::Status::kRawControl;
    case simdjson::STRING_ERROR: return JsonScan::Status::kBadEscape;
    default: return JsonScan::Status::kMalformed;
  }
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
  for (size_t dot = key.find('.'); !found && dot != key.npos; dot = key.find('.', dot + 1)) {
    if (const auto inner = last_named(key.substr(0, dot)))
      found = find_field(*inner, key.substr(dot + 1));
  }
  return found;
}

}  // namespace

struct JsonRecordReader::Parser {
  dom::parser dom;
};

JsonRecordReader::JsonRecordReader(std::string key)
    : key_(std::move(key)),
      marker_(fmt::format("{:x}{:x}", std::random_device()(), std::random_device()())),
      parser_(std::make_unique<Parser>()) {
  append_json_string(quoted_name_, key_.substr(key_.rfind('.') + 1));
}

JsonRecordReader::~JsonRecordReader() = default;

/// Sets the record, whose texts then live in the parser. False if simdjson rejects the syntax.
bool JsonRecordReader::parse(std::string_view json) {
  record_.texts.clear();
  record_.fault.clear();
  dom::element root;
  if (const auto error = parser_->dom.parse(json.data(), json.size(), false).get(root)) {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    record_.fault = json_faults::syntax(status_of_error(error), json);
    return false;
  }
  const std::optional<dom::element> value = find_field(root, key_);
  if (!root.is_object()) {
    record_.fault = json_faults::no_object(type_of(root));
  } else if (!value) {
    record_.fault = json_faults::missing_key(key_, first_keys(root));
  } else if (value->is_string()) {
    record_.texts.emplace_back(*value);
  } else if (!value->is_array()) {
    record_.fault = json_faults::no_text(key_, type_of(*value), first_keys(root));
  } else {
    for (const dom::element item : dom::array(*value)) {
      if (!item.is_string()) {
        record_.fault = json_faults::no_text_in_list(key_, type_of(item));
        break;
      }
      record_.texts.emplace_back(item);
    }
  }
  return true;
}

/// Where the contents of the first string after the key's name start, or 0.
size_t JsonRecordReader::guess_text_start(std::string_view json) const {
  size_t at = json.find(quoted_name_);
  if (at == json.npos) return 0;
  at += quoted_name_.size();
  for (const char expected : {':', '"'}) {
    while (at < json.size() && json[at] == ' ') ++at;
    if (at == json.size() || json[at++] != expected) return 0;
  }
  return at;
}

/// Whether a record with any valid string between `front` and `back` is sound, and has that
/// string as its text.
bool JsonRecordReader::is_text_of(std::string_view front, std::string_view back) {
  // Nothing but the key and its string, as most corpora have it.
  if (back == "\"}" && front.size() <= key_.size() + 6 && front[0] == '{' &&
      front.substr(1).starts_with(quoted_name_) && quoted_name_.size() == key_.size() + 2 &&
      key_.find('.') == key_.npos) {
    return true;
  }
  if (front.size() + back.size() > kLargestParsed) return false;
  hollowed_.recycle();
  for (const std::string_view part : {front, std::string_view(marker_), back})
    hollowed_.append(part);
  return parse(view(hollowed_)) && record_.fault.empty() && record_.texts.size() == 1 &&
         record_.texts[0] == marker_;
}

RecordTexts& JsonRecordReader::read(std::span<char> json, std::vector<Buffer<char>>& spare,
                                    Buffer<char>* outline) {
  const auto read_unguessed = [&](std::span<char> record) -> RecordTexts& {
    if (outline != nullptr) outline->append(record);
    return record.size() > kLargestParsed ? read_large(record, spare) : read_whole(record, spare);
  };
  record_.packed = {};
  const std::string_view line(json.data(), json.size());
  const size_t start = json.size() > kLargestGuessed ? 0 : guess_text_start(line);
  if (start == 0 || !simdjson::validate_utf8(line)) return read_unguessed(json);
  const auto [read, written, closed] = unescape_json_string(json.subspan(start));
  const std::string_view front = line.substr(0, start);
  const std::string_view text = line.substr(start, written);
  const std::string_view back = line.substr(start + read);
  if (closed && is_text_of(front, back)) {
    if (outline != nullptr) {
      outline->append(front);
      outline->append(back);
    }
    record_.texts.assign(1, text);
    record_.fault.clear();
    record_.repaired = false;
    return record_;
  }
  // A wrong guess, or a bad record. Escaping the text again gives one that means the same.
  std::string restored(front.substr(0, start - 1));
  append_json_string(restored, text);
  restored.replace(restored.size() - 1, 1, back);
  return read_unguessed(spare.emplace_back(restored));
}

RecordTexts& JsonRecordReader::read_whole(std::span<char> json, std::vector<Buffer<char>>& spare) {
  record_.clear();
  if (parse({json.data(), json.size()})) {
    char* to = json.data();  // Unescaped text is never longer.
    for (std::string_view& text : record_.texts) {
      text = {to, text.copy(to, text.size())};
      to += text.size();
    }
  } else {
    read_mended({json.data(), json.size()}, spare);
  }
  return record_;
}

void JsonRecordReader::read_mended(std::string_view json, std::vector<Buffer<char>>& spare) {
  const std::string valid = utf8::repair(json);
  std::string surrogate;
  const auto texts_with = [&](std::string_view stand_in) {
    parse(view(Buffer<char>(mend_python_json(valid, stand_in, surrogate))));
    return std::vector<std::string>(record_.texts.begin(), record_.texts.end());
  };
  // A lone surrogate matters only if it is in the text, where the stand-in then shows.
  const std::vector<std::string> marked = texts_with("?");
  const std::vector<std::string> texts = texts_with(utf8::kReplacement);
  for (size_t i = 0; i < texts.size(); ++i) record_.texts[i] = view(spare.emplace_back(texts[i]));
  const bool readable = record_.fault.empty();
  if (const size_t bad = utf8::find_invalid(json); bad != json.npos) {
    record_.fault = describe_invalid_byte(json[bad]);
  } else if (readable && texts != marked) {
    record_.fault = json_faults::lone_surrogate(surrogate);
  }
  record_.repaired = readable && !record_.fault.empty();
}

}  // namespace tokmill
