#include "lib/tokenizer/chat/jinja/renderer.hpp"

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::jinja {

Renderer::Renderer(const Program& program, Workspace& space)
    : program_(program), space_(space), slots_(program.slots) {
  stack_.reserve(size_t{32} << 10);
}

void Renderer::render(std::span<const Value> variables) {
  std::ranges::fill(slots_, Value());
  for (const auto& [name, slot] : program_.globals) {
    const NamedBuiltin* function = find_function(name);
    const bool is_function = function != nullptr && function->function != nullptr;
    slots_[slot] = is_function ? Value::of_function(function->function) : Value::undefined(name);
    for (const Value& object : variables) {
      if (const Value* given = object.find(name)) slots_[slot] = *given;
    }
  }
  generations_.clear();
  depth_ = 0;
  turns_ = 0;
  captured_from_.reset();
  awaits_message_.reset();
  space_.turn = {};
  try {
    run(program_.root);
  } catch (const UsageError&) {
    throw;
  } catch (const Refusal& refusal) {
    throw Error("the chat template refuses it: {}", refusal.what());
  } catch (const Error& error) {
    throw Error("the chat template fails in its line {}: {}", line_, error.what());
  }
}

Renderer::Flow Renderer::run(const Block& block) {
  space_.spend(1 + block.statements.size() + block.variables.size() / 4);
  for (const auto [slot, first_value] : block.variables)
    slots_[slot] = first_value == Block::kUndefined ? Value() : slots_[first_value];
  for (const Statement& statement : block.statements) {
    const Flow flow = run(statement);
    if (flow != Flow::kOn) return flow;
  }
  return Flow::kOn;
}

Renderer::Flow Renderer::run(const Statement& statement) {
  using Type = Statement::Type;
  line_ = statement.line;
  switch (statement.type) {
    case Type::kPrint: print_value(statement.value); break;
    case Type::kIf: {
      const Block& chosen =
          evaluate(statement.value).is_true() ? statement.body : statement.otherwise;
      return chosen.statements.empty() ? Flow::kOn : run(chosen);
    }
    case Type::kFor: return run_loop(statement);
    case Type::kBreak: return Flow::kBreak;
    case Type::kContinue: return Flow::kContinue;
    case Type::kSet: assign(statement.target, evaluate(statement.value)); break;
    case Type::kCapture: {
      const Flow flow = capture(statement.body, slots_[statement.slot]);
      return flow == Flow::kOn ? run(statement.otherwise) : flow;
    }
    case Type::kWith:
      assign(statement.target, evaluate(statement.value));
      return run(statement.body);
    case Type::kMacro: assign(statement.target, {.kind = Kind::kMacro, .macro = &statement}); break;
    case Type::kGeneration: run_generation(statement); break;
  }
  return Flow::kOn;
}

/// The parts of a sum of texts go straight to the output.
void Renderer::print_value(const Expression& expression) {
  if (expression.type != Expression::Type::kSum && expression.type != Expression::Type::kJoin)
    return print(space_, evaluate(expression));
  Frame parts(*this);
  space_.spend(expression.operands.size());
  for (const Expression& operand : expression.operands) parts.push(evaluate(operand));
  if (expression.type == Expression::Type::kSum && !are_plain_texts(parts.values()))
    return print(space_, add_up(parts.values()));
  for (const Value& part : parts.values()) print(space_, part);
}

void Renderer::assign(const Expression& target, const Value& value) {
  if (target.type == Expression::Type::kVariable) {
    slots_[target.slot] = value;
  } else if (target.type == Expression::Type::kTuple) {
    const Items parts(space_, value);
    space_.spend(parts.size());
    if (parts.size() != target.operands.size())
      throw Error("{} values do not fit {} names", parts.size(), target.operands.size());
    for (size_t i = 0; i < parts.size(); ++i) assign(target.operands[i], parts[i]);
  } else {
    const Value owner = evaluate(target.operands[0]);
    if (!owner.is(Kind::kNamespace)) refuse("set an attribute of", owner);
    if (target.value.text().starts_with('_')) throw Error("no attribute may start with _");
    Value& members = *owner.items;
    if (Value* member = find_key(space_, members, target.value)) {
      *member = value;
    } else {
      members = space_.append(members, std::array{target.value, value});
    }
  }
}

Renderer::Flow Renderer::run_loop(const Statement& statement) {
  Loop own{&statement, Items(space_, evaluate(statement.value))};
  // A template may keep `loop` beyond its end.
  Loop& loop = statement.uses_loop ? *std::construct_at(space_.allocate<Loop>(1), own) : own;
  const Turn outer_turn = space_.turn;
  const std::optional<Turn> outer_wait = awaits_message_;
  bool has_run = false;
  for (Flow flow = Flow::kOn; flow != Flow::kBreak; ++loop.index) {
    const std::optional<Value> item = item_at(loop, loop.index);
    if (!item) break;
    awaits_message_ = outer_turn;
    begin_turn(*item);
    assign(statement.target, *item);
    if (item->is(Kind::kTuple))
      std::ranges::for_each(item->all(), [&](const Value& part) { begin_turn(part); });
    if (statement.uses_loop) slots_[statement.slot] = {.kind = Kind::kLoop, .loop = &loop};
    flow = run(statement.body);
    has_run |= flow == Flow::kOn;  // For Jinja, a pass that is left early does not count.
    space_.turn = outer_turn;
    awaits_message_.reset();
  }
  awaits_message_ = outer_wait;
  return has_run ? Flow::kOn : run(statement.otherwise);
}

/// A pass of a loop belongs to the first message that the loop gives it, itself or by its index.
void Renderer::begin_turn(const Value& item) {
  if (item.speaker == Speaker::kNobody || !awaits_message_) return;
  space_.spend(1);
  ++turns_;
  space_.turn = Turn::of(turns_, *awaits_message_ != Turn{}, item.speaker);
  awaits_message_.reset();
}

std::optional<Value> Renderer::item_at(Loop& loop, size_t index) {
  const std::vector<Expression>& condition = loop.statement->condition;
  if (condition.empty())
    return index < loop.items.size() ? std::optional(loop.items[index]) : std::nullopt;
  descend(condition[1].depth);  // A condition may ask its own loop.
  while (index >= loop.passed.size && loop.tested < loop.items.size()) {
    space_.spend(1);
    const Value item = loop.items[loop.tested];
    ++loop.tested;
    assign(condition[0], item);
    if (evaluate(condition[1]).is_true()) loop.passed = space_.append(loop.passed, {&item, 1});
  }
  depth_ -= condition[1].depth;
  return index < loop.passed.size ? std::optional(loop.passed.items[index]) : std::nullopt;
}

Value Renderer::loop_attribute(Loop& loop, std::string_view name) {
  const auto index = int64_t(loop.index);
  const auto item_beside = [&](int64_t distance) {
    const auto item =
        index + distance >= 0 ? item_at(loop, size_t(index + distance)) : std::nullopt;
    return item.value_or(Value::undefined(name));
  };
  const auto length = [&] {
    item_at(loop, SIZE_MAX);
    return int64_t(loop.statement->condition.empty() ? loop.items.size() : loop.passed.size);
  };
  if (name == "index0") return Value::of_integer(index);
  if (name == "first") return Value::of_bool(index == 0);
  if (name == "last") return Value::of_bool(!item_at(loop, loop.index + 1));
  if (name == "index") return Value::of_integer(index + 1);
  if (name == "previtem") return item_beside(-1);
  if (name == "nextitem") return item_beside(1);
  if (name == "length") return Value::of_integer(length());
  if (name == "revindex") return Value::of_integer(length() - index);
  if (name == "revindex0") return Value::of_integer(length() - index - 1);
  if (name == "depth" || name == "depth0") return Value::of_integer(name == "depth");
  if (name == "cycle" || name == "changed") throw Error("loop.{} is not supported", name);
  return Value::undefined(name);
}

Renderer::Flow Renderer::capture(const Block& block, Value& text) {
  const size_t start = space_.position();
  const std::optional<size_t> outer = std::exchange(captured_from_, captured_from_.value_or(start));
  const Flow flow = run(block);
  captured_from_ = outer;
  text = space_.take(start);
  return flow;
}

void Renderer::run_generation(const Statement& statement) {
  const size_t start = space_.position();
  const std::optional<size_t> outer = std::exchange(captured_from_, captured_from_.value_or(start));
  run(statement.body);
  captured_from_ = outer;
  const std::string_view text = space_.written().substr(start);
  space_.allocate<Generation>(1);  // They count towards the limit.
  generations_.push_back({uint32_t(outer.value_or(start)), uint32_t(text.size())});
  if (outer) generations_.back().characters = uint32_t(length_of(space_, Value::of_text(text)));
}

void Renderer::descend(uint32_t levels) {
  depth_ += levels;
  if (depth_ > kDeepest) throw Error("it nests deeper than the limit of {}", kDeepest);
}

/// A macro's variables have fixed slots, so those of a call that is under way are set aside.
Value Renderer::call_macro(const Statement& macro, const Call& call) {
  const std::vector<Expression>& parameters = macro.value.operands;
  if (call.positional.size() > parameters.size())
    throw Error("the macro {} has too many arguments", quote(macro.target.value.text()));
  descend(macro.depth + 2);
  const std::span<Value> own(slots_.data() + macro.slot, slots_.data() + macro.slot_end);
  space_.spend(1 + own.size() / 4);
  Frame earlier(*this);
  for (const Value& value : own) earlier.push(value);

  size_t named = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const bool is_positional = i < call.positional.size();
    const Value* given =
        is_positional ? &call.positional[i] : find_key(space_, call.named, parameters[i].value);
    named += !is_positional && given != nullptr;
    slots_[parameters[i].slot] = given != nullptr ? *given : evaluate(parameters[i].operands[0]);
  }
  if (2 * named != call.named.size)
    throw Error("the macro {} cannot take an argument by that name",
                quote(macro.target.value.text()));

  const uint32_t line = line_;
  Value text;
  capture(macro.body, text);
  line_ = line;
  std::ranges::copy(earlier.values(), own.begin());
  depth_ -= macro.depth + 2;
  return text;
}

}  // namespace tokmill::jinja
