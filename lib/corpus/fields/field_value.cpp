#include "lib/corpus/fields/field_value.hpp"

#include <cmath>

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "lib/corpus/json/json_members.hpp"

namespace tokmill {
namespace {

/// As Python reads it: an integer exactly, and anything else as a double.
std::optional<long double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const auto whole = parse_integer<int64_t>(text)) return *whole;
  if (const auto whole = parse_integer<uint64_t>(text)) return *whole;
  return python::parse_real(text);
}

}  // namespace

FieldValue FieldValue::from_json(std::string_view spelling, Buffer<char>& room) {
  std::string ignored;
  switch (spelling.empty() ? 'n' : spelling[0]) {
    case 'n': return {};
    case 't': return {Type::kBoolean, 1};
    case 'f': return {Type::kBoolean, 0};
    case '"': return {Type::kString, 0, decode_string(spelling, room, ignored)};
    case '[': return {Type::kList, 0, spelling};
    case '{': return {Type::kObject, 0, spelling};
    default: return {Type::kNumber, parse_number(spelling).value_or(NAN)};
  }
}

FieldValue FieldValue::read_as(Type wanted) const {
  if (!is_untyped || wanted == Type::kString) return *this;
  const std::string_view trimmed = trim(text);
  if (trimmed.empty()) return {};
  if (wanted == Type::kNumber) {
    if (const auto parsed = parse_number(trimmed)) return {Type::kNumber, *parsed};
  } else if (wanted == Type::kBoolean) {
    const std::string word = ascii_lower(trimmed);
    if (word == "true" || word == "1") return {Type::kBoolean, 1};
    if (word == "false" || word == "0") return {Type::kBoolean, 0};
  }
  return *this;
}

std::string FieldValue::describe() const {
  switch (type) {
    case Type::kNull: return "null";
    case Type::kBoolean: return number != 0 ? "true" : "false";
    case Type::kNumber: return fmt::format("the number {}", double(number));
    case Type::kString: return "the string " + quote(text);
    case Type::kList: return "a list";
    default: return "an object";
  }
}

}  // namespace tokmill
