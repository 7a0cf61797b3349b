#include <cmath>

#include "formats/base/error.hpp"
#include "lib/tokenizer/chat/jinja/operations.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::jinja {
namespace {

[[noreturn]] void refuse_operands(std::string_view sign, const Value& left, const Value& right) {
  for (const Value& operand : {left, right}) {
    if (operand.is(Kind::kUndefined)) refuse("use", operand);
  }
  throw Error("there is no {} between {} and {}", sign, describe(left), describe(right));
}

/// Returns whether both are whole.
bool check_numbers(std::string_view sign, const Value& left, const Value& right) {
  if (!left.is_number() || !right.is_number()) refuse_operands(sign, left, right);
  return left.is_whole() && right.is_whole();
}

Value checked(__int128_t whole) {
  if (whole != int64_t(whole)) throw Error("a result needs more than the limit of 64 bits");
  return Value::of_integer(int64_t(whole));
}

void check_divisor(const Value& divisor) {
  if (!divisor.is_true()) throw Error("it divides by zero");
}

/// The quotient is rounded down, so the rest has the divisor's sign.
std::pair<Value, Value> divide_with_rest(std::string_view sign, const Value& left,
                                         const Value& right) {
  const bool are_whole = check_numbers(sign, left, right);
  check_divisor(right);
  if (are_whole) {
    const __int128_t dividend = left.integer;
    const __int128_t rest = (dividend % right.integer + right.integer) % right.integer;
    return {checked((dividend - rest) / right.integer), checked(rest)};
  }
  const double divisor = right.number();
  double rest = std::fmod(left.number(), divisor);
  double quotient = std::round((left.number() - rest) / divisor);
  if (rest != 0 && (rest < 0) != (divisor < 0)) {
    rest += divisor;
    quotient -= 1;
  }
  if (quotient == 0) quotient = std::copysign(0.0, left.number() / divisor);
  return {Value::of_real(quotient), Value::of_real(std::copysign(rest, divisor))};
}

Value add_texts(Workspace& space, const Value& left, const Value& right) {
  const bool is_markup = left.is_markup || right.is_markup;
  const Value operands[] = {is_markup ? escape(space, left) : left,
                            is_markup ? escape(space, right) : right};
  Value sum = concatenate(space, operands);
  sum.is_markup = is_markup;
  return sum;
}

Value repeat(Workspace& space, const Value& once, int64_t count) {
  const uint64_t times = once.size > 0 ? uint64_t(std::max<int64_t>(count, 0)) : 0;
  space.spend(times);
  if (once.is(Kind::kText)) {
    const size_t start = space.position();
    for (uint64_t i = 0; i < times; ++i) space.write(once);
    Value text = space.take(start);
    text.is_markup = once.is_markup;
    return text;
  }
  const Value repeated = space.make(once.kind, times * once.size);
  for (uint64_t i = 0; i < times; ++i)
    std::copy_n(once.items, once.size, repeated.items + i * once.size);
  return repeated;
}

}  // namespace

Value add(Workspace& space, const Value& left, const Value& right) {
  if (left.kind == right.kind && left.is(Kind::kText)) return add_texts(space, left, right);
  if (left.kind == right.kind && left.is_list_or_tuple()) return space.append(left, right.all());
  if (check_numbers("+", left, right)) return checked(__int128_t{left.integer} + right.integer);
  return Value::of_real(left.number() + right.number());
}

Value subtract(Workspace& /*space*/, const Value& left, const Value& right) {
  if (check_numbers("-", left, right)) return checked(__int128_t{left.integer} - right.integer);
  return Value::of_real(left.number() - right.number());
}

Value multiply(Workspace& space, const Value& left, const Value& right) {
  const auto can_repeat = [](const Value& once, const Value& count) {
    return (once.is(Kind::kText) || once.is_list_or_tuple()) && count.is_whole();
  };
  if (can_repeat(left, right)) return repeat(space, left, right.integer);
  if (can_repeat(right, left)) return repeat(space, right, left.integer);
  if (check_numbers("*", left, right)) return checked(__int128_t{left.integer} * right.integer);
  return Value::of_real(left.number() * right.number());
}

Value divide(Workspace& /*space*/, const Value& left, const Value& right) {
  check_numbers("/", left, right);
  check_divisor(right);
  return Value::of_real(left.number() / right.number());
}

Value divide_down(Workspace& /*space*/, const Value& left, const Value& right) {
  return divide_with_rest("//", left, right).first;
}

Value modulo(Workspace& space, const Value& left, const Value& right) {
  if (left.is(Kind::kText)) return format_with_percent(space, left, right);
  return divide_with_rest("%", left, right).second;
}

Value power(Workspace& /*space*/, const Value& left, const Value& right) {
  if (check_numbers("**", left, right) && right.integer >= 0) {
    // Only the powers of 0, 1 and -1 go on past 64, and those repeat.
    const int64_t exponent = std::min(right.integer, 64 + right.integer % 2);
    Value product = Value::of_integer(1);
    for (int64_t i = 0; i < exponent; ++i)
      product = checked(__int128_t{product.integer} * left.integer);
    return product;
  }
  const double result = std::pow(left.number(), right.number());
  if (!std::isfinite(result)) throw Error("a power is no finite real number");
  return Value::of_real(result);
}

Value negate(const Value& number) {
  if (!number.is_number()) refuse("negate", number);
  return number.is_whole() ? checked(-__int128_t{number.integer}) : Value::of_real(-number.real);
}

}  // namespace tokmill::jinja
