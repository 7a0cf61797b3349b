#pragma once

#include <optional>

#include "lib/tokenizer/chat/jinja/program.hpp"

namespace tokmill::jinja {

/// A `generation` block, as Transformers notes it.
struct Generation {
  uint32_t begin;  ///< Where the output stood, even if the block was in a macro or a `set`.
  uint32_t size;
  /// Set if it was. Its own text may then lie elsewhere, so this says how far it reaches.
  std::optional<uint32_t> characters;
};

/// A loop that is running, or has run.
struct Loop {
  const Statement* statement;
  Items items;
  size_t index = 0;
  // With a condition, items are tested only as they are needed:
  size_t tested = 0;
  Value passed = Value::of_items(Kind::kList, {});
};

/// Runs a Program. It allocates nothing once it has run a few times. For one thread.
class Renderer {
 public:
  /// Of statements, expressions and macros within one another.
  static constexpr uint32_t kDeepest = 1500;

  Renderer(const Program& program, Workspace& space);

  /// Writes to the workspace. Of `variables`, a list of objects, the last that has a name counts.
  /// Throws an Error that says where and why the template has failed.
  void render(std::span<const Value> variables);
  /// Of the last call, in the order in which they ended.
  std::span<const Generation> generations() const { return generations_; }

 private:
  enum class Flow { kOn, kBreak, kContinue };

  /// Values on the stack, for as long as it lives.
  class Frame;

  // In renderer.cpp:
  Flow run(const Block& block);
  Flow run(const Statement& statement);
  void print_value(const Expression& expression);
  void assign(const Expression& target, const Value& value);
  Flow run_loop(const Statement& statement);
  std::optional<Value> item_at(Loop& loop, size_t index);
  Value loop_attribute(Loop& loop, std::string_view name);
  void begin_turn(const Value& item);
  Flow capture(const Block& block, Value& text);
  void run_generation(const Statement& statement);
  Value call_macro(const Statement& macro, const Call& call);
  void descend(uint32_t levels);

  // In evaluation.cpp:
  Value evaluate(const Expression& expression);
  Value evaluate_compound(const Expression& expression);
  Value evaluate_attribute(const Expression& expression);
  Value evaluate_item(const Expression& expression);
  Value evaluate_call(const Expression& expression);
  bool compare(const Expression& expression);
  Value add_up(std::span<const Value> terms);
  Call read_arguments(const Expression& call, const Value& self, Frame& frame);

  const Program& program_;
  Workspace& space_;
  std::vector<Value> slots_;
  Buffer<Value> stack_;  // It never moves.
  std::vector<Generation> generations_;
  uint32_t line_ = 0;
  uint32_t depth_ = 0;
  uint32_t turns_ = 0;
  /// Where the outermost text that is being captured begins.
  std::optional<size_t> captured_from_;
  /// The turn around the innermost loop, while that loop's pass has no message yet.
  std::optional<Turn> awaits_message_;
};

class Renderer::Frame {
 public:
  explicit Frame(Renderer& renderer) : stack_(renderer.stack_), start_(stack_.size()) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { stack_.resize(start_); }

  void push(const Value& value) {
    if (stack_.size() + 1 >= stack_.capacity()) throw Error("it holds too many values at once");
    stack_.push_back(value);
  }
  std::span<Value> values() { return {stack_.data() + start_, stack_.end()}; }

 private:
  Buffer<Value>& stack_;
  size_t start_;
};

inline Value Renderer::evaluate(const Expression& expression) {
  if (expression.type == Expression::Type::kConstant) return expression.value;
  if (expression.type != Expression::Type::kVariable) return evaluate_compound(expression);
  return slots_[expression.slot];
}

inline bool are_plain_texts(std::span<const Value> values) {
  return std::ranges::all_of(
      values, [](const Value& value) { return value.is(Kind::kText) && !value.is_markup; });
}

}  // namespace tokmill::jinja
