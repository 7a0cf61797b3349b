#include "lib/tokenizer/chat/jinja/program.hpp"

/// Jinja settles at compile time which variable a name means. The template, and the body of every
/// statement but `if`, is a scope. A name that a scope sets anywhere is its own throughout, and
/// starts as a copy of the outer one.
namespace tokmill::jinja {
namespace {

struct Scope {
  struct Entry {
    uint32_t slot;
    bool is_own;
    bool is_loop_target = false;
    bool* is_used = nullptr;
  };

  Scope* outer;
  std::map<std::string_view, Entry> entries;

  Entry* find(std::string_view name) {
    const auto found = entries.find(name);
    if (found != entries.end()) return &found->second;
    return outer != nullptr ? outer->find(name) : nullptr;
  }
};

void check_attribute(const Expression& attribute, uint32_t line) {
  const Expression& subject = attribute.operands[0];
  if (subject.type != Expression::Type::kVariable || subject.value.text() != "loop") return;
  const std::string_view name = attribute.value.text();
  if (name == "cycle" || name == "changed")
    throw Error("line {}: loop.{} is not supported", line, name);
}

class Resolver {
 public:
  explicit Resolver(Program& program) : program_(program) {}

  /// The scope has any parameters already. Returns how deep the block nests.
  uint32_t resolve_scope(Block& block, Scope scope) {
    survey(block.statements, {scope, block, false});
    return resolve(block.statements, scope);
  }

 private:
  using Type = Statement::Type;
  using Form = Expression::Type;

  struct Survey {
    Scope& scope;
    Block& block;
    bool is_in_branch;
  };

  uint32_t global_slot(std::string_view name) {
    const auto [entry, is_new] = program_.globals.emplace(name, program_.slots);
    program_.slots += is_new;
    return entry->second;
  }

  void note_reads(const Expression& expression, Scope& scope) {
    for (const Expression& operand : expression.operands) note_reads(operand, scope);
    if (expression.type != Form::kVariable) return;
    const std::string_view name = expression.value.text();
    if (scope.find(name) == nullptr) scope.entries[name] = {global_slot(name), false};
  }

  void note_target(const Expression& target, const Survey& at) {
    if (target.type == Form::kAttribute) return note_reads(target, at.scope);
    for (const Expression& part : target.operands) note_target(part, at);
    if (target.type != Form::kVariable) return;
    const std::string_view name = target.value.text();
    if (at.scope.entries.contains(name) && at.scope.entries[name].is_own) return;
    uint32_t first_value = at.is_in_branch ? global_slot(name) : Block::kUndefined;
    if (const Scope::Entry* earlier = at.scope.find(name)) first_value = earlier->slot;
    at.block.variables.push_back({declare(name, at.scope), first_value});
  }

  uint32_t declare(std::string_view name, Scope& scope) {
    scope.entries[name] = {program_.slots, true};
    return program_.slots++;
  }

  /// Of a loop or a `with`.
  void declare_targets(Expression& target, Scope& scope, uint32_t line, bool is_of_loop) {
    if (target.type == Form::kAttribute)
      throw Error("line {}: only `set` can set an attribute", line);
    for (Expression& part : target.operands) declare_targets(part, scope, line, is_of_loop);
    if (target.type != Form::kVariable) return;
    target.slot = declare(target.value.text(), scope);
    scope.entries[target.value.text()].is_loop_target = is_of_loop;
  }

  /// Finds the names of one scope, and leaves out the scopes within it.
  void survey(const std::vector<Statement>& statements, const Survey& at) {
    for (const Statement& statement : statements) {
      if (statement.type != Type::kMacro) note_reads(statement.value, at.scope);
      if (statement.type == Type::kSet || statement.type == Type::kMacro)
        note_target(statement.target, at);
      if (statement.type == Type::kCapture)
        note_target(statement.otherwise.statements[0].target, at);
      if (statement.type != Type::kIf) continue;
      survey(statement.body.statements, {at.scope, at.block, true});
      survey(statement.otherwise.statements, {at.scope, at.block, true});
    }
  }

  uint32_t resolve(Expression& expression, Scope& scope, uint32_t line) {
    for (Expression& operand : expression.operands) resolve(operand, scope, line);
    if (expression.type == Form::kItem && expression.operands[1].type == Form::kVariable) {
      const Scope::Entry* index = scope.find(expression.operands[1].value.text());
      expression.follows_loop = index != nullptr && index->is_loop_target;
    }
    if (expression.type == Form::kAttribute) check_attribute(expression, line);
    if (expression.type != Form::kVariable) return expression.depth;

    const std::string_view name = expression.value.text();
    const Scope::Entry* entry = scope.find(name);
    expression.slot = entry != nullptr ? entry->slot : global_slot(name);
    if (entry != nullptr && entry->is_used != nullptr) *entry->is_used = true;
    const NamedBuiltin* function = find_function(name);
    const bool is_lacking = (function != nullptr && function->function == nullptr) ||
                            name == "varargs" || name == "kwargs" || name == "caller";
    if (is_lacking && (entry == nullptr || !entry->is_own))
      throw Error("line {}: {} is not supported", line, quote(name));
    return expression.depth;
  }

  uint32_t resolve(std::vector<Statement>& statements, Scope& scope) {
    uint32_t depth = 0;
    for (Statement& statement : statements) depth = std::max(depth, 1 + resolve(statement, scope));
    return depth;
  }

  uint32_t resolve(Statement& statement, Scope& scope) {
    if (statement.type == Type::kMacro) return resolve_macro(statement, scope);
    const uint32_t own = resolve(statement.value, scope, statement.line);
    Scope inner{&scope};
    switch (statement.type) {
      case Type::kSet: return own + resolve(statement.target, scope, statement.line);
      case Type::kIf:
        return std::max({own, resolve(statement.body.statements, scope),
                         resolve(statement.otherwise.statements, scope)});
      case Type::kFor: return std::max(own, resolve_loop(statement, scope));
      case Type::kCapture:
        statement.slot = declare(kCapturedName, inner);
        return std::max(resolve_scope(statement.body, {&scope}),
                        resolve(statement.otherwise.statements, inner));
      case Type::kWith:
        declare_targets(statement.target, inner, statement.line, false);
        return own + resolve_scope(statement.body, inner);
      default: return std::max(own, resolve_scope(statement.body, inner));
    }
  }

  uint32_t resolve_loop(Statement& loop, Scope& scope) {
    uint32_t depth = loop.target.depth;
    if (!loop.condition.empty()) {
      Scope of_test{&scope};
      declare_targets(loop.condition[0], of_test, loop.line, false);
      depth += resolve(loop.condition[1], of_test, loop.line);
    }
    Scope of_body{&scope};
    declare_targets(loop.target, of_body, loop.line, true);
    loop.slot = declare("loop", of_body);
    of_body.entries["loop"].is_used = &loop.uses_loop;
    // The test may run in the midst of the body, when that looks ahead.
    return depth +
           std::max(resolve_scope(loop.body, of_body), resolve_scope(loop.otherwise, {&scope}));
  }

  uint32_t resolve_macro(Statement& macro, Scope& scope) {
    resolve(macro.target, scope, macro.line);
    Scope inner{&scope};
    macro.slot = program_.slots;
    for (Expression& parameter : macro.value.operands)
      parameter.slot = declare(parameter.value.text(), inner);
    macro.depth = resolve(macro.value, inner, macro.line);
    macro.depth += resolve_scope(macro.body, inner);
    macro.slot_end = program_.slots;
    return 1;
  }

  Program& program_;
};

}  // namespace

void resolve_names(Program& program) { Resolver(program).resolve_scope(program.root, {}); }

}  // namespace tokmill::jinja
