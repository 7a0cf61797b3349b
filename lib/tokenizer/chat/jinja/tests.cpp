#include "formats/base/names.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"

namespace tokmill::jinja {
namespace {

template <Kind... Kinds>
Value is_any_of(const Call& call) {
  call.bind();
  return Value::of_bool((call.self.is(Kinds) || ...));
}

Value is_defined(const Call& call) {
  return Value::of_bool(!is_any_of<Kind::kUndefined>(call).is_true());
}

template <bool Truth>
Value is_just(const Call& call) {
  return Value::of_bool(is_any_of<Kind::kBool>(call).is_true() && call.self.is_true() == Truth);
}

Value can_loop_over(const Call& call) {
  call.bind();
  return Value::of_bool(is_iterable(call.self));
}

Value other_of(const Call& call) {
  const Value other = call.bind("other")[0];
  if (other.is(Kind::kAbsent)) refuse("compare with", other);
  return other;
}

template <Relation Wanted>
Value is_related(const Call& call) {
  return Value::of_bool(holds(call.space, call.self, Wanted, other_of(call)));
}

/// Which equal strings and numbers are one object is Python's own affair.
Value is_same_as(const Call& call) {
  const Value other = other_of(call);
  if (call.self.kind != other.kind) return Value::of_bool(false);
  if (other.is(Kind::kNone) || other.is(Kind::kBool)) return is_related<Relation::kEqual>(call);
  if (!other.is(Kind::kObject) && !other.is(Kind::kNamespace))
    refuse("tell the identity of", other);
  return Value::of_bool(call.self.items == other.items);
}

Value leaves_rest(const Call& call, const Value& divisor, int64_t rest) {
  const Value found = modulo(call.space, call.self, divisor);
  return Value::of_bool(equals(call.space, found, Value::of_integer(rest)));
}

template <int64_t Rest>
Value has_parity(const Call& call) {
  call.bind();
  return leaves_rest(call, Value::of_integer(2), Rest);
}

Value is_divisible(const Call& call) { return leaves_rest(call, call.bind("num")[0], 0); }

constexpr NamedBuiltin kTests[] = {
    {"defined", is_defined},
    {"undefined", is_any_of<Kind::kUndefined>},
    {"none", is_any_of<Kind::kNone>},
    {"boolean", is_any_of<Kind::kBool>},
    {"true", is_just<true>},
    {"false", is_just<false>},
    {"integer", is_any_of<Kind::kInteger, Kind::kHugeInteger>},
    {"float", is_any_of<Kind::kReal>},
    {"number", is_any_of<Kind::kInteger, Kind::kHugeInteger, Kind::kReal, Kind::kBool>},
    {"string", is_any_of<Kind::kText>},
    {"mapping", is_any_of<Kind::kObject>},
    {"sequence", is_any_of<Kind::kList, Kind::kTuple, Kind::kText, Kind::kObject, Kind::kRange,
                           Kind::kUndefined>},
    {"callable", is_any_of<Kind::kFunction, Kind::kMacro, Kind::kLoop, Kind::kUndefined>},
    {"iterable", can_loop_over},
    {"sameas", is_same_as},
    {"in", is_related<Relation::kIn>},
    {"equalto", is_related<Relation::kEqual>},
    {"eq", is_related<Relation::kEqual>},
    {"==", is_related<Relation::kEqual>},
    {"ne", is_related<Relation::kUnequal>},
    {"!=", is_related<Relation::kUnequal>},
    {"lessthan", is_related<Relation::kLess>},
    {"lt", is_related<Relation::kLess>},
    {"<", is_related<Relation::kLess>},
    {"le", is_related<Relation::kAtMost>},
    {"<=", is_related<Relation::kAtMost>},
    {"greaterthan", is_related<Relation::kMore>},
    {"gt", is_related<Relation::kMore>},
    {">", is_related<Relation::kMore>},
    {"ge", is_related<Relation::kAtLeast>},
    {">=", is_related<Relation::kAtLeast>},
    {"even", has_parity<0>},
    {"odd", has_parity<1>},
    {"divisibleby", is_divisible},
    {"escaped"},
    {"filter"},
    {"lower"},
    {"test"},
    {"upper"}};

}  // namespace

const NamedBuiltin* find_test(std::string_view name) { return row_named(kTests, name); }

}  // namespace tokmill::jinja
