#include "lib/tokenizer/chat/json_values.hpp"

#include <cmath>

#include "formats/base/python_json.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_faults.hpp"
#include "lib/corpus/json/json_scanner.hpp"
#include "lib/corpus/json/json_string.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"

namespace tokmill::chat {

using jinja::Kind;
using jinja::Value;

namespace {

std::optional<Value> parse_number(std::string_view word) {
  if (!is_json_number(word)) return std::nullopt;
  if (word.find_first_of(".eE") != word.npos) return Value::of_real(*python::parse_real(word));
  if (const auto whole = parse_integer<int64_t>(word)) return Value::of_integer(*whole);
  return Value{.kind = Kind::kHugeInteger, .size = uint32_t(word.size()), .bytes = word.data()};
}

}  // namespace

Value JsonValueReader::read(jinja::Workspace& space, std::string_view json, uint32_t source) {
  space_ = &space;
  json_ = json;
  source_ = source;
  at_ = space.allocate<char>(json.size() + kPadding);
  end_ = std::copy(json.begin(), json.end(), at_);
  *end_ = '\0';  // Nothing takes it, so there is no need to look for the end.
  items_.recycle();
  const Value value = read_value(0);
  if (!skip('\0') || at_ <= end_) fail();
  return value;
}

void JsonValueReader::fail() const {
  auto status = JsonScan::Status::kMalformed;
  if (at_ < end_ && uint8_t(*at_) < ' ') status = JsonScan::Status::kRawControl;
  if (at_ < end_ && *at_ == '\\') status = JsonScan::Status::kBadEscape;
  throw Error("{}", json_faults::syntax(status, json_));
}

/// After any whitespace, which goes in any case.
bool JsonValueReader::skip(char expected) {
  while (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t') ++at_;
  const bool is_there = *at_ == expected;
  at_ += is_there;
  return is_there;
}

Value JsonValueReader::read_value(size_t depth) {
  if (skip('"')) return read_string();
  if (skip('{')) return read_items('}', depth);
  if (skip('[')) return read_items(']', depth);
  return read_word();
}

Value JsonValueReader::read_items(char closer, size_t depth) {
  jinja::check_depth(depth);
  const size_t start = items_.size();
  while (!skip(closer)) {
    if (items_.size() > start && !skip(',')) fail();
    if (closer == '}') {
      if (!skip('"')) fail();
      items_.push_back(read_string());
      if (!skip(':')) fail();
    }
    items_.push_back(read_value(depth + 1));
  }
  const std::span<const Value> items(items_.data() + start, items_.size() - start);
  const Value whole =
      closer == '}' ? make_object(*space_, items) : space_->copy(Kind::kList, items);
  items_.resize(start);
  return whole;
}

/// From after its opening quote.
Value JsonValueReader::read_string() {
  constexpr size_t kEscapeSize = 6;
  char* const text = at_;
  char* text_end = text;
  while (true) {
    const auto [read, written, closed] = unescape_json_string({at_, end_});
    if (text_end != at_) std::memmove(text_end, at_, written);
    text_end += written;
    at_ += read;
    if (closed) break;
    if (escaped_unit({at_, end_}) >> 11 != 0xD800 >> 11) fail();
    if (lone_surrogate.empty()) lone_surrogate.assign(at_, kEscapeSize);
    text_end = std::ranges::copy(utf8::kReplacement, text_end).out;
    at_ += kEscapeSize;
  }
  ++at_;
  return Value::of_text({text, text_end}, {source_});
}

Value JsonValueReader::read_word() {
  const std::string_view rest(at_, end_);
  const std::string_view word = rest.substr(0, rest.find_first_of(",]} \t\r\n"));
  std::optional<Value> value;
  if (word == "null") {
    value = Value::of(Kind::kNone);
  } else if (word == "true" || word == "false") {
    value = Value::of_bool(word == "true");
  } else if (word == "NaN" || word == "Infinity" || word == "-Infinity") {
    value = Value::of_real(*python::parse_real(word));
  } else {
    value = parse_number(word);
  }
  if (!value) fail();
  at_ += word.size();
  return *value;
}

}  // namespace tokmill::chat
