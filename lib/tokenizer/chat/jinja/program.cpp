#include "lib/tokenizer/chat/jinja/program.hpp"

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/jinja/expression_parser.hpp"

namespace tokmill::jinja {
namespace {

class StatementParser {
 public:
  StatementParser(std::string_view source, Program& program)
      : in_(split_tokens(source), program), program_(program) {}

  /// Stops at the name of a tag that is among `ends`, or without any at the end of the template.
  Block read_block(std::initializer_list<std::string_view> ends) {
    const ExpressionParser::Level level(in_);
    Block block;
    while (in_.peek().type != Token::Type::kEnd) {
      Statement statement{Statement::Type::kPrint, in_.peek().line};
      if (in_.skip(Token::Type::kOpenValue)) {
        statement.value = in_.read_tuple();
        close();
      } else if (!in_.skip(Token::Type::kOpenTag)) {
        statement.value.value = Value::of_text(in_.expect(Token::Type::kText));
      } else if (std::ranges::any_of(ends, [&](std::string_view end) { return in_.is_at(end); })) {
        return block;
      } else {
        read_tag(statement);
        close();
      }
      block.statements.push_back(std::move(statement));
    }
    if (ends.size() > 0) in_.fail(fmt::format("{} is missing", *ends.begin()));
    return block;
  }

 private:
  using Type = Statement::Type;

  void close() { in_.expect(Token::Type::kClose); }

  /// From the end of the tag that opens it.
  Block read_body(std::initializer_list<std::string_view> ends) {
    in_.skip(":");
    close();
    return read_block(ends);
  }

  /// One that a break may leave, or not. It takes the name of the tag that ends it too.
  Block read_whole_body(std::string_view end, bool may_break) {
    const bool outer = std::exchange(may_break_, may_break && may_break_);
    Block body = read_body({end});
    in_.expect(end);
    may_break_ = outer;
    return body;
  }

  /// From its name to before its last %}.
  void read_tag(Statement& statement) {
    const std::string_view name = in_.expect(Token::Type::kName);
    if (name == "if") return read_if(statement);
    if (name == "for") return read_for(statement);
    if (name == "set") return read_set(statement);
    if (name == "macro") return read_macro(statement);
    if (name == "with") return read_with(statement);
    if (name == "filter")
      return read_capture(statement, {Type::kPrint, statement.line}, "endfilter");
    if (name == "generation") {
      statement.type = Type::kGeneration;
      statement.body = read_whole_body("endgeneration", false);
      program_.has_generation = true;
    } else if (name == "break" || name == "continue") {
      if (!may_break_) in_.fail(fmt::format("{} has no loop to leave here", name));
      statement.type = name == "break" ? Type::kBreak : Type::kContinue;
    } else {
      const bool is_stray = name.starts_with("end") || name == "else" || name == "elif";
      in_.fail(
          fmt::format("the tag {} is {}", quote(name), is_stray ? "unexpected" : "not supported"));
    }
  }

  void read_if(Statement& statement) {
    const ExpressionParser::Level level(in_);
    const bool outer = std::exchange(in_.is_conditional, true);
    statement.type = Type::kIf;
    statement.value = in_.read_tuple(false);
    statement.body = read_body({"endif", "elif", "else"});
    if (in_.skip("elif")) {
      read_if(statement.otherwise.statements.emplace_back(Statement{Type::kIf, in_.peek().line}));
    } else {
      if (in_.skip("else")) statement.otherwise = read_body({"endif"});
      in_.expect("endif");
    }
    in_.is_conditional = outer;
  }

  void read_for(Statement& statement) {
    statement.type = Type::kFor;
    statement.target = in_.read_target();
    in_.expect("in");
    statement.value = in_.read_tuple(false);
    if (in_.skip("if")) statement.condition = operands_of(statement.target, in_.read_expression());
    if (in_.is_at("recursive")) in_.fail("a recursive loop is not supported");
    const bool outer = std::exchange(may_break_, true);
    statement.body = read_body({"endfor", "else"});
    may_break_ = outer;
    if (in_.skip("else")) statement.otherwise = read_body({"endfor"});
    in_.expect("endfor");
  }

  void read_set(Statement& statement) {
    statement.type = Type::kSet;
    statement.target = in_.read_target();
    if (in_.skip("=")) {
      statement.value = in_.read_tuple();
    } else {
      read_capture(statement, statement, "endset");
    }
  }

  /// `use` gets the body's text as its value, after any filters.
  void read_capture(Statement& statement, Statement use, std::string_view end) {
    use.value = in_.make(Expression::Type::kVariable, {}, Value::of_text(kCapturedName));
    if (use.type == Type::kPrint || in_.skip("|"))
      use.value = in_.read_filters(std::move(use.value));
    statement = {Type::kCapture, use.line};
    statement.body = read_whole_body(end, true);
    statement.otherwise.statements.push_back(std::move(use));
  }

  void read_with(Statement& statement) {
    std::vector<Expression> targets;
    std::vector<Expression> values;
    while (in_.peek().type != Token::Type::kClose) {
      if (!targets.empty()) in_.expect(",");
      targets.push_back(in_.read_target());
      in_.expect("=");
      values.push_back(in_.read_expression());
    }
    statement.type = Type::kWith;
    statement.target = in_.make(Expression::Type::kTuple, std::move(targets));
    statement.value = in_.make(Expression::Type::kTuple, std::move(values));
    statement.body = read_whole_body("endwith", true);
  }

  void read_macro(Statement& statement) {
    statement.type = Type::kMacro;
    statement.target =
        in_.make(Expression::Type::kVariable, {}, Value::of_text(in_.expect(Token::Type::kName)));
    std::vector<Expression> parameters;
    in_.expect("(");
    while (!in_.skip(")")) {
      if (!parameters.empty()) in_.expect(",");
      const std::string_view name = in_.expect(Token::Type::kName);
      Expression usual =
          in_.skip("=") ? in_.read_expression() : Expression{.value = Value::undefined(name)};
      parameters.push_back(
          in_.make(Expression::Type::kNamed, operands_of(std::move(usual)), Value::of_text(name)));
    }
    statement.value = in_.make(Expression::Type::kList, std::move(parameters));
    statement.body = read_whole_body("endmacro", false);
  }

  ExpressionParser in_;
  Program& program_;
  bool may_break_ = false;
};

}  // namespace

Program::Program(std::string_view source) {
  if (source.size() > kLargestSource)
    throw Error("it has more than the limit of {} bytes", kLargestSource);
  if (utf8::find_invalid(source) != source.npos) throw Error("it is not valid UTF-8");
  root = StatementParser(source, *this).read_block({});
  resolve_names(*this);
}

}  // namespace tokmill::jinja
