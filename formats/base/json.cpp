#include "formats/base/json.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/base/error.hpp"
#include "formats/base/json_dom.hpp"
#include "formats/base/python_json.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {

Json::Json(const Json&) = default;
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(const Json&) = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;
bool Json::operator==(const Json& other) const { return value_ == other.value_; }

Json to_json(simdjson::dom::element element) {
  if (element.is_object()) {
    Json::Object members;
    for (const auto field : simdjson::dom::object(element)) {
      members.emplace_back(field.key, to_json(field.value));
    }
    return members;
  }
  if (element.is_array()) {
    Json::Array items;
    for (const auto item : simdjson::dom::array(element)) items.push_back(to_json(item));
    return items;
  }
  if (element.is_string()) return std::string_view(element);
  if (element.is_bool()) return bool(element);
  if (element.is_int64()) return int64_t(element);
  if (element.is_number()) return double(element);
  return {};
}

Json Json::parse(std::string_view text) {
  text = utf8::without_mark(text);
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const auto parse_into_root = [&](std::string_view json) {
    return parser.parse(json.data(), json.size()).get(root);
  };
  std::string surrogate;
  const auto error = parse_into_root(text);
  if (error && parse_into_root(mend_python_json(text, utf8::kReplacement, surrogate))) {
    throw Error("not valid JSON: {}", simdjson::error_message(error));
  }
  return to_json(root);
}

template <typename T>
const T& Json::get(std::string_view expected) const {
  if (const T* value = std::get_if<T>(&value_)) return *value;
  throw Error("expected {}, found {}", expected, quote(dump()));
}

bool Json::boolean() const { return get<bool>("true or false"); }
double Json::real() const {
  const auto* whole = std::get_if<int64_t>(&value_);
  return whole != nullptr ? double(*whole) : get<double>("a number");
}

const std::string& Json::string() const { return get<std::string>("a string"); }
const Json::Array& Json::array() const { return get<Array>("a list"); }
const Json::Object& Json::object() const { return get<Object>("an object"); }

uint64_t Json::count() const {
  const int64_t value = get<int64_t>("a whole number");
  if (value < 0) throw Error("expected a count, found {}", value);
  return uint64_t(value);
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  if (!is_object()) return kNull;
  for (const auto& [name, value] : object()) {
    if (name == key) return value;
  }
  return kNull;
}

bool Json::contains(std::string_view key) const {
  return is_object() && std::any_of(object().begin(), object().end(),
                                    [&](const Member& member) { return member.first == key; });
}

const Json& Json::at(std::string_view key) const {
  const Json& value = (*this)[key];
  if (value.is_null()) throw Error("{} is missing", quote(key));
  return value;
}

void Json::set(std::string_view key, Json value) {
  if (!is_object()) value_ = Object();
  auto& members = std::get<Object>(value_);
  for (auto& member : members) {
    if (member.first != key) continue;
    member.second = std::move(value);
    return;
  }
  members.emplace_back(key, std::move(value));
}

namespace {

/// What a byte becomes in a string. The size is 0 for one that needs a closer look.
struct AsciiSpelling {
  char bytes[2];
  uint16_t size;
};

constexpr auto kAsciiSpellings = [] {
  std::array<AsciiSpelling, 256> spellings{};
  for (char c = ' '; c < 0x7F; ++c) spellings[uint8_t(c)] = {{c}, 1};
  for (const char* pair : {"\"\"", "\\\\", "\nn", "\rr", "\tt"})
    spellings[uint8_t(pair[0])] = {{'\\', pair[1]}, 2};
  return spellings;
}();

/// Appends the front of the text as far as that table goes, and returns its size.
size_t append_ascii(std::string& out, std::string_view text) {
  constexpr size_t kAtOnce = 512;
  char spelled[2 * kAtOnce];
  for (size_t done = 0;;) {
    const size_t end = std::min(text.size(), done + kAtOnce);
    char* to = spelled;
    for (; done < end && kAsciiSpellings[uint8_t(text[done])].size > 0; ++done) {
      const AsciiSpelling spelling = kAsciiSpellings[uint8_t(text[done])];
      std::copy_n(spelling.bytes, 2, to);
      to += spelling.size;
    }
    out.append(spelled, size_t(to - spelled));
    if (done < end || done == text.size()) return done;
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    text.remove_prefix(append_ascii(out, text));
    if (text.empty()) break;
    const auto [code, size] = utf8::decode_checked(text);
    if (code == utf8::kInvalid) {
      out += utf8::kReplacement;
    } else if (code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029) {
      // Some line readers break at U+2028 and U+2029.
      out += fmt::format("\\u{:04x}", uint32_t{code});
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  out += '"';
}

void Json::erase(std::string_view key) {
  if (auto* members = std::get_if<Object>(&value_))
    std::erase_if(*members, [&](const Member& member) { return member.first == key; });
}

/// A negative depth means one line.
void Json::write(std::string& out, int depth) const {
  const int inner = depth < 0 ? depth : depth + 1;
  const auto write_all = [&](const auto& items, std::string_view brackets, auto write_one) {
    out += brackets[0];
    for (const auto& item : items) {
      if (&item != items.data()) out += depth < 0 ? ", " : ",";
      if (depth >= 0) out.append("\n").append(2 * size_t(inner), ' ');
      write_one(item);
    }
    if (depth >= 0 && !items.empty()) out.append("\n").append(2 * size_t(depth), ' ');
    out += brackets[1];
  };
  if (const auto* members = std::get_if<Object>(&value_)) {
    write_all(*members, "{}", [&](const Member& member) {
      append_json_string(out, member.first);
      member.second.write(out += ": ", inner);
    });
  } else if (const auto* items = std::get_if<Array>(&value_)) {
    write_all(*items, "[]", [&](const Json& item) { item.write(out, inner); });
  } else if (is_string()) {
    append_json_string(out, string());
  } else if (const auto* verbatim = std::get_if<Verbatim>(&value_)) {
    out += verbatim->text;
  } else if (const auto* flag = std::get_if<bool>(&value_)) {
    out += *flag ? "true" : "false";
  } else if (const auto* whole = std::get_if<int64_t>(&value_)) {
    out += std::to_string(*whole);
  } else if (const auto* real = std::get_if<double>(&value_); real && std::isfinite(*real)) {
    out += fmt::format("{}", *real);
  } else {
    out += "null";
  }
}

std::string Json::dump(bool indent) const {
  std::string out;
  write(out, indent ? 0 : -1);
  return indent ? out + '\n' : out;
}

}  // namespace tokmill
