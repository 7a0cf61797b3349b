#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "lib/tokenizer/chat/jinja/builtins.hpp"

/// The Jinja of chat templates, as Transformers sets it up. docs/chat.md says how much of it.
namespace tokmill::jinja {

struct Expression {
  enum class Type : uint8_t {
    kConstant,   ///< `value`
    kVariable,   ///< Named by `value`, and kept in `slot`.
    kList,       ///< Of the operands, like the next.
    kTuple,      ///< Also as a target.
    kObject,     ///< Of keys and values in turn.
    kAttribute,  ///< Named by `value`. As a target, it is a namespace's.
    kItem,       ///< `a[b]`
    kSlice,      ///< `a[b:c:d]`
    kCall,       ///< Of the first operand, with the others.
    kApply,      ///< `function` is a filter or a test of the first operand, with the others.
    kUnknown,    ///< The same for one that nobody knows, named by `value`.
    kNamed,      ///< An argument with the name `value`.
    kSpread,     ///< The argument `**a`.
    kNot,
    kAnd,
    kOr,
    kChoice,      ///< `b if a else c`
    kSum,         ///< `a + b + c`
    kJoin,        ///< `a ~ b ~ c`
    kOperation,   ///< `operation` on two operands.
    kComparison,  ///< With `relations` between the operands.
  };

  Type type = Type::kConstant;
  Value value;
  std::vector<Expression> operands;
  uint32_t slot = 0;
  uint32_t depth = 1;
  Builtin function = nullptr;
  Operator operation = nullptr;
  const Method* method = nullptr;  ///< If an attribute has the name of one.
  std::vector<Relation> relations;
  /// The item is `a[i]`, where a loop counts with `i`. So it may be the loop's message.
  bool follows_loop = false;
};

/// Statements, and the variables that begin to live with them.
struct Block {
  static constexpr uint32_t kUndefined = UINT32_MAX;

  struct Variable {
    uint32_t slot;
    uint32_t first_value;  ///< The slot that it starts as a copy of, or kUndefined.
  };

  std::vector<Statement> statements;
  std::vector<Variable> variables;
};

struct Statement {
  enum class Type : uint8_t {
    kPrint,  ///< `value`
    kIf,     ///< `value`, then `body`, or else `otherwise`.
    kFor,    ///< `target` in `value`, if any `condition`, with `body`, or else `otherwise`.
    kBreak,
    kContinue,
    kSet,         ///< `target` to `value`.
    kCapture,     ///< The text of `body` goes into `slot`. Then `otherwise` prints or sets it.
    kWith,        ///< `target` is `value` within `body`.
    kMacro,       ///< `target` is its name, and `value` a list of its named parameters.
    kGeneration,  ///< `body`
  };

  Type type;
  uint32_t line;
  Expression value;
  Expression target;
  std::vector<Expression> condition;  ///< None, or a copy of the target and the test.
  Block body;
  Block otherwise;
  uint32_t slot = 0;      ///< Of `loop`, of a captured text, or a macro's first.
  uint32_t slot_end = 0;  ///< After a macro's last.
  uint32_t depth = 0;     ///< How deep a macro's body nests.
  bool uses_loop = false;
};

/// A compiled template. Immutable.
class Program {
 public:
  static constexpr size_t kLargestSource = size_t{1} << 20;
  /// Of statements and of expressions.
  static constexpr uint32_t kDeepest = 200;

  /// Throws an Error that names the line, and what is wrong or not supported there.
  explicit Program(std::string_view source);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Block root;
  uint32_t slots = 0;
  /// The slot of each variable that it may take from its caller.
  std::map<std::string_view, uint32_t> globals;
  bool has_generation = false;

  // What its constants point to:
  std::deque<std::string> texts;
  std::deque<std::vector<Value>> lists;
};

/// Of the variable that holds a captured text. No template can spell it.
constexpr std::string_view kCapturedName = " captured";

/// The last step of compiling: gives each variable its slot.
void resolve_names(Program& program);

}  // namespace tokmill::jinja
