#include "lib/tokenizer/chat/jinja/expression_parser.hpp"

#include "formats/base/names.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::jinja {
namespace {

using Form = Expression::Type;

Expression constant(Value value) { return {.value = value}; }

Value apply_minus(const Call& call) { return negate(call.self); }
Value apply_plus(const Call& call) { return negate(negate(call.self)); }

}  // namespace

ExpressionParser::Level::Level(ExpressionParser& parser) : parser_(parser) {
  if (parser.depth_ == Program::kDeepest)
    parser.fail(fmt::format("it nests deeper than the limit of {}", Program::kDeepest));
  ++parser.depth_;
}

bool ExpressionParser::is_at(std::string_view word, size_t ahead) const {
  const Token& token = peek(ahead);
  return token.text == word &&
         (token.type == Token::Type::kName || token.type == Token::Type::kSymbol);
}

bool ExpressionParser::skip(std::string_view word) {
  const bool is_there = is_at(word);
  at_ += is_there;
  return is_there;
}

bool ExpressionParser::skip(Token::Type type) {
  const bool is_there = peek().type == type;
  at_ += is_there;
  return is_there;
}

void ExpressionParser::expect(std::string_view word) {
  if (!skip(word)) fail(fmt::format("{} is missing", quote(word)));
}

std::string_view ExpressionParser::expect(Token::Type type) {
  if (!skip(type)) fail_unexpected();
  return program_.texts.emplace_back(tokens_[at_ - 1].text);
}

void ExpressionParser::fail(std::string_view cause) const {
  throw Error("line {}: {}", peek().line, cause);
}

void ExpressionParser::fail_unexpected() const {
  fail(peek().text.empty() ? "the tag ends too early" : quote(peek().text) + " is unexpected");
}

Expression ExpressionParser::make(Form type, std::vector<Expression> operands, Value value) const {
  Expression made{type, value, std::move(operands)};
  for (const Expression& operand : made.operands)
    made.depth = std::max(made.depth, operand.depth + 1);
  if (made.depth > Program::kDeepest)
    fail(fmt::format("an expression nests deeper than the limit of {}", Program::kDeepest));
  return made;
}

Expression ExpressionParser::operate(Operator operation, Expression left, Expression right) const {
  Expression made = make(Form::kOperation, operands_of(std::move(left), std::move(right)));
  made.operation = operation;
  return made;
}

/// A list of constants is one itself, and so is not built anew each time.
Expression ExpressionParser::fold(Expression sequence, Kind kind) {
  std::vector<Value> items;
  for (const Expression& item : sequence.operands) {
    if (item.type != Form::kConstant) return sequence;
    items.push_back(item.value);
  }
  return constant(Value::of_items(kind, program_.lists.emplace_back(std::move(items))));
}

Expression ExpressionParser::read_series(Form type, std::string_view word, Read read) {
  std::vector<Expression> operands = operands_of((this->*read)());
  while (skip(word)) operands.push_back((this->*read)());
  return operands.size() == 1 ? std::move(operands[0]) : make(type, std::move(operands));
}

Expression ExpressionParser::read_items(Read read, bool may_be_empty) {
  const auto is_at_end = [&] { return peek().type == Token::Type::kClose || is_at(")"); };
  if (may_be_empty && is_at_end()) return make(Form::kTuple, {});
  std::vector<Expression> items = operands_of((this->*read)());
  if (!is_at(",")) return std::move(items[0]);
  while (skip(",") && !is_at_end() && !is_at("in")) items.push_back((this->*read)());
  return make(Form::kTuple, std::move(items));
}

Expression ExpressionParser::read_tuple(bool takes_if) {
  return read_items(takes_if ? &ExpressionParser::read_expression : &ExpressionParser::read_or,
                    false);
}

Expression ExpressionParser::read_target() {
  return read_items(&ExpressionParser::read_one_target, false);
}

Expression ExpressionParser::read_one_target() {
  const Level level(*this);
  if (skip("(")) {
    Expression inner = read_target();
    expect(")");
    return inner;
  }
  if (peek().type != Token::Type::kName) fail_unexpected();
  Expression name = read_primary();
  if (name.type != Form::kVariable) fail("a constant cannot be set");
  if (!skip(".")) return name;
  return make(Form::kAttribute, operands_of(std::move(name)),
              Value::of_text(expect(Token::Type::kName)));
}

Expression ExpressionParser::read_expression() {
  const Level level(*this);
  Expression chosen = read_or();
  while (skip("if")) {
    Expression test = read_or();
    Expression otherwise = skip("else") ? read_expression() : constant({});
    chosen =
        make(Form::kChoice, operands_of(std::move(test), std::move(chosen), std::move(otherwise)));
  }
  return chosen;
}

Expression ExpressionParser::read_or() {
  return read_series(Form::kOr, "or", &ExpressionParser::read_and);
}

Expression ExpressionParser::read_and() {
  return read_series(Form::kAnd, "and", &ExpressionParser::read_not);
}

Expression ExpressionParser::read_not() {
  if (!skip("not")) return read_comparison();
  const Level level(*this);
  return make(Form::kNot, operands_of(read_not()));
}

Expression ExpressionParser::read_comparison() {
  static constexpr Named<Relation> kSigns[] = {{Relation::kEqual, "=="}, {Relation::kUnequal, "!="},
                                               {Relation::kLess, "<"},   {Relation::kAtMost, "<="},
                                               {Relation::kMore, ">"},   {Relation::kAtLeast, ">="},
                                               {Relation::kIn, "in"}};
  std::vector<Expression> operands = operands_of(read_sum());
  std::vector<Relation> relations;
  while (true) {
    const bool is_negated = is_at("in", 1) && skip("not");
    const auto* sign = row_named(kSigns, peek().text);
    if (sign == nullptr || !skip(sign->name)) break;
    relations.push_back(is_negated ? Relation::kNotIn : sign->value);
    operands.push_back(read_sum());
  }
  if (relations.empty()) return std::move(operands[0]);
  Expression comparison = make(Form::kComparison, std::move(operands));
  comparison.relations = std::move(relations);
  return comparison;
}

Expression ExpressionParser::read_sum() {
  std::vector<Expression> terms = operands_of(read_join());
  const auto sum = [&] {
    return terms.size() == 1 ? std::move(terms[0]) : make(Form::kSum, std::move(terms));
  };
  while (is_at("+") || is_at("-")) {
    if (skip("+")) {
      terms.push_back(read_join());
    } else {
      expect("-");
      Expression minuend = sum();
      terms = operands_of(operate(subtract, std::move(minuend), read_join()));
    }
  }
  return sum();
}

Expression ExpressionParser::read_join() {
  return read_series(Form::kJoin, "~", &ExpressionParser::read_product);
}

Expression ExpressionParser::read_product() {
  static constexpr Named<Operator> kSigns[] = {
      {multiply, "*"}, {divide, "/"}, {divide_down, "//"}, {modulo, "%"}};
  Expression product = read_power();
  while (true) {
    const auto* sign = row_named(kSigns, peek().text);
    if (sign == nullptr || !skip(sign->name)) return product;
    product = operate(sign->value, std::move(product), read_power());
  }
}

Expression ExpressionParser::read_power() {
  Expression base = read_filtered();
  while (skip("**")) base = operate(power, std::move(base), read_filtered());
  return base;
}

Expression ExpressionParser::read_filtered() {
  Expression subject = read_signed();
  while (true) {
    if (skip("|")) {
      subject = read_filters(std::move(subject));
    } else if (skip("is")) {
      subject = read_test(std::move(subject));
    } else {
      return subject;
    }
  }
}

Expression ExpressionParser::read_signed() {
  const bool is_negative = skip("-");
  if (!is_negative && !skip("+")) return read_suffixes(read_primary());
  const Level level(*this);
  Expression signed_one = make(Form::kApply, operands_of(read_signed()));
  signed_one.function = is_negative ? apply_minus : apply_plus;
  return signed_one;
}

Expression ExpressionParser::read_primary() {
  if (skip("[")) return read_list();
  if (skip("{")) return read_object();
  if (skip("(")) {
    Expression inner = read_items(&ExpressionParser::read_expression, true);
    expect(")");
    return inner.type == Form::kTuple ? fold(std::move(inner), Kind::kTuple) : std::move(inner);
  }
  if (skip("true") || skip("True")) return constant(Value::of_bool(true));
  if (skip("false") || skip("False")) return constant(Value::of_bool(false));
  if (skip("none") || skip("None")) return constant(Value::of(Kind::kNone));
  if (peek().type != Token::Type::kName) return read_constant();
  return make(Form::kVariable, {}, Value::of_text(expect(Token::Type::kName)));
}

Expression ExpressionParser::read_constant() {
  if (peek().type == Token::Type::kReal)
    return constant(Value::of_real(*python::parse_real(expect(Token::Type::kReal))));
  if (peek().type == Token::Type::kInteger) {
    const auto number = parse_integer<int64_t>(expect(Token::Type::kInteger));
    if (!number) fail("a number needs more than the limit of 64 bits");
    return constant(Value::of_integer(*number));
  }
  std::string text(expect(Token::Type::kString));
  while (peek().type == Token::Type::kString) text += expect(Token::Type::kString);
  return constant(Value::of_text(program_.texts.emplace_back(std::move(text))));
}

Expression ExpressionParser::read_list() {
  std::vector<Expression> items;
  while (!skip("]")) {
    items.push_back(read_expression());
    if (!is_at("]")) expect(",");
  }
  return fold(make(Form::kList, std::move(items)), Kind::kList);
}

Expression ExpressionParser::read_object() {
  std::vector<Expression> members;
  while (!skip("}")) {
    members.push_back(read_expression());
    expect(":");
    members.push_back(read_expression());
    if (!is_at("}")) expect(",");
  }
  return make(Form::kObject, std::move(members));
}

Expression ExpressionParser::read_suffixes(Expression subject) {
  while (true) {
    if (skip(".")) {
      subject = read_attribute(std::move(subject));
    } else if (skip("[")) {
      subject = read_subscript(std::move(subject));
    } else if (is_at("(")) {
      subject = read_call(std::move(subject));
    } else {
      return subject;
    }
  }
}

Expression ExpressionParser::read_attribute(Expression subject) {
  if (peek().type == Token::Type::kInteger)
    return make(Form::kItem, operands_of(std::move(subject), read_constant()));
  const std::string_view name = expect(Token::Type::kName);
  Expression attribute =
      make(Form::kAttribute, operands_of(std::move(subject)), Value::of_text(name));
  attribute.method = find_method(name);
  return attribute;
}

Expression ExpressionParser::read_subscript(Expression subject) {
  const auto read_bound = [&] {
    return is_at(":") || is_at("]") ? constant(Value::of(Kind::kNone)) : read_expression();
  };
  if (is_at("]")) fail_unexpected();
  std::vector<Expression> operands = operands_of(std::move(subject), read_bound());
  const bool is_slice = skip(":");
  if (is_slice) {
    operands.push_back(read_bound());
    if (!is_at("]")) expect(":");
    operands.push_back(read_bound());
  }
  expect("]");
  return make(is_slice ? Form::kSlice : Form::kItem, std::move(operands));
}

Expression ExpressionParser::read_call(Expression callee) {
  const Method* method = callee.method;
  if (method != nullptr &&
      (method->of_text == unsupported_method || method->of_object == unsupported_method))
    fail(fmt::format("the method {} is not supported", quote(method->name)));
  std::vector<Expression> operands = operands_of(std::move(callee));
  read_arguments(operands);
  return make(Form::kCall, std::move(operands));
}

/// Those with names come last.
void ExpressionParser::read_arguments(std::vector<Expression>& operands) {
  if (!skip("(")) return;
  bool has_names = false;
  while (!skip(")")) {
    if (is_at("*")) fail("an argument with * is not supported");
    if (skip("**")) {
      operands.push_back(make(Form::kSpread, operands_of(read_expression())));
      has_names = true;
    } else if (is_at("=", 1)) {
      const Value name = Value::of_text(expect(Token::Type::kName));
      expect("=");
      operands.push_back(make(Form::kNamed, operands_of(read_expression()), name));
      has_names = true;
    } else {
      if (has_names) fail("an argument without a name follows one with a name");
      operands.push_back(read_expression());
    }
    if (!is_at(")")) expect(",");
  }
}

Expression ExpressionParser::apply(std::string_view kind, std::string_view name,
                                   const NamedBuiltin* found,
                                   std::vector<Expression> operands) const {
  if (found == nullptr && is_conditional) return make(Form::kUnknown, {}, Value::of_text(name));
  if (found == nullptr) fail(fmt::format("there is no {} {}", kind, quote(name)));
  if (found->function == nullptr)
    fail(fmt::format("the {} {} is not supported", kind, quote(name)));
  Expression applied = make(Form::kApply, std::move(operands));
  applied.function = found->function;
  return applied;
}

Expression ExpressionParser::read_filters(Expression subject) {
  do {
    const std::string_view name = expect(Token::Type::kName);
    std::vector<Expression> operands = operands_of(std::move(subject));
    read_arguments(operands);
    subject = apply("filter", name, find_filter(name), std::move(operands));
  } while (skip("|"));
  return subject;
}

Expression ExpressionParser::read_test(Expression subject) {
  const bool is_negated = skip("not");
  const std::string_view name = expect(Token::Type::kName);
  std::vector<Expression> operands = operands_of(std::move(subject));
  // One argument needs no brackets.
  const Token::Type next = peek().type;
  const bool starts_value =
      next == Token::Type::kSymbol ? is_at("[") || is_at("{") : next != Token::Type::kClose;
  if (is_at("is")) fail("one test cannot follow another");
  if (starts_value && !is_at("else") && !is_at("or") && !is_at("and")) {
    operands.push_back(read_suffixes(read_primary()));
  } else {
    read_arguments(operands);
  }
  Expression test = apply("test", name, find_test(name), std::move(operands));
  return is_negated ? make(Form::kNot, operands_of(std::move(test))) : std::move(test);
}

}  // namespace tokmill::jinja
