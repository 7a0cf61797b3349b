#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/corpus/fields/field_value.hpp"

namespace re2 {
class RE2;
}

namespace tokmill {

/// The expression of --where. docs/choosing.md has its rules. Immutable.
class Filter {
 public:
  /// Throws a UsageError that points at the fault.
  explicit Filter(std::string_view expression);
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter();

  const std::string& expression() const { return expression_; }
  /// Those that it names, each once.
  const std::vector<std::string>& fields() const { return fields_; }

  /// There is a value for each of the fields. Throws an Error if one has a type that makes no
  /// sense where it stands.
  bool passes(std::span<const FieldValue> values) const { return holds(root_, values); }

 private:
  class Parser;

  enum class Test {
    kAny,
    kAll,
    kNot,
    kIsTrue,
    kEqual,
    kLess,
    kAtMost,
    kMore,
    kAtLeast,
    kWithin,  ///< The right operand is a field that holds a list.
    kMatches,
  };

  struct Operand {
    static constexpr size_t kConstant = SIZE_MAX;

    size_t field = kConstant;
    FieldValue constant;
  };

  struct Node {
    Test test = Test::kAll;
    std::vector<Node> children;  ///< Of the first three tests.
    Operand left;
    Operand right;
    const re2::RE2* pattern = nullptr;
  };

  bool holds(const Node& node, std::span<const FieldValue> values) const;
  bool compare(const Node& node, FieldValue left, FieldValue right) const;
  [[noreturn]] void refuse(const Operand& operand, const FieldValue& value,
                           std::string_view need) const;

  std::string expression_;
  std::vector<std::string> fields_;
  std::deque<std::string> strings_;  // Of the constants.
  std::vector<std::unique_ptr<re2::RE2>> patterns_;
  Node root_;
};

}  // namespace tokmill
