#include "lib/tokenizer/chat/jinja/printing.hpp"
#include "lib/tokenizer/chat/jinja/renderer.hpp"

namespace tokmill::jinja {

Value Renderer::evaluate_compound(const Expression& expression) {
  using Type = Expression::Type;
  const std::vector<Expression>& operands = expression.operands;
  space_.spend(1 + operands.size() / 4);
  switch (expression.type) {
    case Type::kAttribute: return evaluate_attribute(expression);
    case Type::kItem: return evaluate_item(expression);
    case Type::kComparison: return Value::of_bool(compare(expression));
    case Type::kCall: return evaluate_call(expression);
    case Type::kNot: return Value::of_bool(!evaluate(operands[0]).is_true());
    case Type::kChoice: return evaluate(operands[evaluate(operands[0]).is_true() ? 1 : 2]);
    case Type::kUnknown:
      throw Error("there is no filter or test {}", quote(expression.value.text()));
    case Type::kApply: {
      Frame arguments(*this);
      return expression.function(read_arguments(expression, evaluate(operands[0]), arguments));
    }
    case Type::kAnd:
    case Type::kOr: {
      const bool decides = expression.type == Type::kOr;
      Value last = evaluate(operands[0]);
      for (size_t i = 1; i < operands.size() && last.is_true() != decides; ++i)
        last = evaluate(operands[i]);
      return last;
    }
    default: break;
  }

  Frame frame(*this);
  for (const Expression& operand : operands) frame.push(evaluate(operand));
  const std::span<const Value> values = frame.values();
  switch (expression.type) {
    case Type::kList: return space_.copy(Kind::kList, values);
    case Type::kTuple: return space_.copy(Kind::kTuple, values);
    case Type::kSlice: return slice_of(space_, values[0], values[1], values[2], values[3]);
    case Type::kSum: return add_up(values);
    case Type::kJoin: return concatenate(space_, values);
    case Type::kOperation: return expression.operation(space_, values[0], values[1]);
    default: {
      assert(expression.type == Type::kObject);
      Value object = make_object(space_, values);
      object.speaker = speaker_of(object);  // A template may build messages of its own.
      return object;
    }
  }
}

Value Renderer::add_up(std::span<const Value> terms) {
  if (are_plain_texts(terms)) return concatenate(space_, terms);
  Value sum = terms[0];
  for (const Value& term : terms.subspan(1)) sum = add(space_, sum, term);
  return sum;
}

Value Renderer::evaluate_attribute(const Expression& expression) {
  const Value owner = evaluate(expression.operands[0]);
  const std::string_view name = expression.value.text();
  if (owner.is(Kind::kLoop)) return loop_attribute(*owner.loop, name);
  const bool is_member =
      owner.is(Kind::kNamespace) || (owner.is(Kind::kObject) && expression.method == nullptr);
  if (!is_member) return attribute_of(space_, owner, name);
  const Value* member =
      find_key(space_, owner.is(Kind::kObject) ? owner : *owner.items, expression.value);
  return member != nullptr ? *member : Value::undefined(name);
}

Value Renderer::evaluate_item(const Expression& expression) {
  const Value owner = evaluate(expression.operands[0]);
  const Value key = evaluate(expression.operands[1]);
  if (key.is(Kind::kText) && owner.is(Kind::kLoop)) return loop_attribute(*owner.loop, key.text());
  if (key.is(Kind::kText) && owner.is(Kind::kObject)) {
    if (const Value* member = find_key(space_, owner, key)) return *member;
  }
  const Value item = item_of(space_, owner, key);
  if (expression.follows_loop) begin_turn(item);
  return item;
}

bool Renderer::compare(const Expression& expression) {
  Value left = evaluate(expression.operands[0]);
  for (size_t i = 0; i < expression.relations.size(); ++i) {
    const Value right = evaluate(expression.operands[i + 1]);
    if (!holds(space_, left, expression.relations[i], right)) return false;
    left = right;
  }
  return true;
}

/// Of all operands but the first. They last as long as the frame.
Call Renderer::read_arguments(const Expression& call, const Value& self, Frame& frame) {
  size_t positional = 0;
  for (const Expression& argument : std::span(call.operands).subspan(1)) {
    if (argument.type == Expression::Type::kNamed) {
      frame.push(argument.value);
      frame.push(evaluate(argument.operands[0]));
    } else if (argument.type == Expression::Type::kSpread) {
      const Value members = evaluate(argument.operands[0]);
      if (!members.is(Kind::kObject)) refuse("take arguments from", members);
      space_.spend(members.size);
      for (size_t i = 0; i < members.size; ++i) {
        if (i % 2 == 0) text_of(members.items[i]);
        frame.push(members.items[i]);
      }
      const std::span<const Value> named = frame.values().subspan(positional);
      if (make_object(space_, named).size != named.size()) throw Error("an argument is repeated");
    } else {
      frame.push(evaluate(argument));
      ++positional;
    }
  }
  const std::span<Value> all = frame.values();
  return {space_, self, all.first(positional),
          Value::of_items(Kind::kObject, all.subspan(positional))};
}

Value Renderer::evaluate_call(const Expression& expression) {
  const Expression& named = expression.operands[0];
  Frame arguments(*this);
  Value callee;
  if (named.method != nullptr) {
    const Value owner = evaluate(named.operands[0]);
    if (const Builtin method = named.method->of(owner))
      return method(read_arguments(expression, owner, arguments));
    callee = attribute_of(space_, owner, named.value.text());
  } else {
    callee = evaluate(named);
  }
  if (callee.is(Kind::kMacro))
    return call_macro(*callee.macro, read_arguments(expression, {}, arguments));
  if (!callee.is(Kind::kFunction)) refuse("call", callee);
  const Value owner = callee.items != nullptr ? *callee.items : Value();
  return callee.function(read_arguments(expression, owner, arguments));
}

}  // namespace tokmill::jinja
