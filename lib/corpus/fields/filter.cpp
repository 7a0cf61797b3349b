#include "lib/corpus/fields/filter.hpp"

#include <re2/re2.h>

#include "formats/base/error.hpp"
#include "lib/corpus/json/json_scanner.hpp"

namespace tokmill {
namespace {

using ValueType = FieldValue::Type;

bool are_equal(const FieldValue& left, const FieldValue& right) {
  const FieldValue a = left.read_as(right.type);
  const FieldValue b = right.read_as(left.type);
  return a.type == b.type && a.number == b.number && a.text == b.text;
}

bool list_has(std::string_view list, const FieldValue& wanted) {
  Buffer<char> room;
  JsonChildren items(list);
  while (const auto item = items.next()) {
    if (are_equal(wanted, FieldValue::from_json(*item, room))) return true;
  }
  return false;
}

}  // namespace

Filter::~Filter() = default;

bool Filter::holds(const Node& node, std::span<const FieldValue> values) const {
  const auto child_holds = [&](const Node& child) { return holds(child, values); };
  const auto value_of = [&](const Operand& operand) -> const FieldValue& {
    return operand.field == Operand::kConstant ? operand.constant : values[operand.field];
  };
  const FieldValue& left = value_of(node.left);
  const FieldValue& right = value_of(node.right);
  switch (node.test) {
    case Test::kAny: return std::ranges::any_of(node.children, child_holds);
    case Test::kAll: return std::ranges::all_of(node.children, child_holds);
    case Test::kNot: return !child_holds(node.children.front());
    case Test::kEqual: return are_equal(left, right);
    case Test::kIsTrue: {
      const FieldValue flag = left.read_as(ValueType::kBoolean);
      if (flag.type != ValueType::kBoolean && flag.type != ValueType::kNull)
        refuse(node.left, flag, "true or false");
      return flag.number != 0;
    }
    case Test::kWithin:
      if (right.type == ValueType::kNull) return false;
      if (right.type != ValueType::kList) refuse(node.right, right, "a list");
      return list_has(right.text, left);
    case Test::kMatches:
      if (left.type == ValueType::kNull) return false;
      if (left.type != ValueType::kString) refuse(node.left, left, "a string");
      return RE2::PartialMatch({left.text.data(), left.text.size()}, *node.pattern);
    default: break;
  }
  // Two columns of CSV that are put in order are most likely numbers.
  const bool are_untyped = left.is_untyped && right.is_untyped;
  return compare(node, left.read_as(are_untyped ? ValueType::kNumber : right.type),
                 right.read_as(are_untyped ? ValueType::kNumber : left.type));
}

bool Filter::compare(const Node& node, FieldValue left, FieldValue right) const {
  if (left.type == ValueType::kNull || right.type == ValueType::kNull) return false;
  if (left.type != ValueType::kNumber && left.type != ValueType::kString)
    refuse(node.left, left, "a number or a string");
  if (left.type != right.type) {
    const auto need = [](const FieldValue& other) {
      return other.type == ValueType::kString ? "a string" : "a number";
    };
    if (node.right.field != Operand::kConstant) refuse(node.right, right, need(left));
    refuse(node.left, left, need(right));
  }
  const std::partial_ordering order =
      left.type == ValueType::kString ? left.text <=> right.text : left.number <=> right.number;
  switch (node.test) {
    case Test::kLess: return std::is_lt(order);
    case Test::kAtMost: return std::is_lteq(order);
    case Test::kMore: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

void Filter::refuse(const Operand& operand, const FieldValue& value, std::string_view need) const {
  assert(operand.field != Operand::kConstant && "the parser has checked the constants");
  throw Error("the field {} holds {}, where --where needs {}", quote(fields_[operand.field]),
              value.describe(), need);
}

}  // namespace tokmill
