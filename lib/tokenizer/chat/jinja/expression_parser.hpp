#pragma once

#include "lib/tokenizer/chat/jinja/lexer.hpp"
#include "lib/tokenizer/chat/jinja/program.hpp"

namespace tokmill::jinja {

/// Goes through tokens, and reads the expressions among them, with Jinja's precedence.
class ExpressionParser {
 public:
  /// Counts one level of nesting for as long as it lives.
  class Level {
   public:
    explicit Level(ExpressionParser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --parser_.depth_; }

   private:
    ExpressionParser& parser_;
  };

  /// The program gets the constants.
  ExpressionParser(std::vector<Token> tokens, Program& program)
      : tokens_(std::move(tokens)), program_(program) {}

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  /// Whether a name or a symbol comes next.
  bool is_at(std::string_view word, size_t ahead = 0) const;
  bool skip(std::string_view word);
  bool skip(Token::Type type);
  void expect(std::string_view word);
  /// The text lives as long as the program.
  std::string_view expect(Token::Type type);
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_unexpected() const;

  Expression read_expression();
  /// Several with commas between them are a tuple. A loop's has no `if` of its own.
  Expression read_tuple(bool takes_if = true);
  /// A name, a namespace's attribute, or a tuple of targets.
  Expression read_target();
  /// From the first filter's name on.
  Expression read_filters(Expression subject);
  Expression make(Expression::Type type, std::vector<Expression> operands, Value value = {}) const;

  /// Within an `if`, Jinja minds an unknown filter or test only once it is used.
  bool is_conditional = false;

 private:
  using Read = Expression (ExpressionParser::*)();

  Expression read_series(Expression::Type type, std::string_view word, Read read);
  Expression read_items(Read read, bool may_be_empty);
  Expression read_one_target();
  Expression read_or();
  Expression read_and();
  Expression read_not();
  Expression read_comparison();
  Expression read_sum();
  Expression read_join();
  Expression read_product();
  Expression read_power();
  Expression read_filtered();
  Expression read_signed();
  Expression read_primary();
  Expression read_constant();
  Expression read_list();
  Expression read_object();
  Expression read_suffixes(Expression subject);
  Expression read_attribute(Expression subject);
  Expression read_subscript(Expression subject);
  Expression read_call(Expression callee);
  void read_arguments(std::vector<Expression>& operands);
  Expression read_test(Expression subject);
  Expression apply(std::string_view kind, std::string_view name, const NamedBuiltin* found,
                   std::vector<Expression> operands) const;
  Expression operate(Operator operation, Expression left, Expression right) const;
  Expression fold(Expression sequence, Kind kind);

  std::vector<Token> tokens_;
  size_t at_ = 0;
  uint32_t depth_ = 0;
  Program& program_;
};

/// An initializer list would copy them.
template <typename... Expressions>
std::vector<Expression> operands_of(Expressions... each) {
  std::vector<Expression> all;
  (all.push_back(std::move(each)), ...);
  return all;
}

}  // namespace tokmill::jinja
