#pragma once

#include <optional>

#include "lib/tokenizer/chat/jinja/workspace.hpp"

/// What Python does with values, and Jinja's sandbox with their attributes. Where they raise an
/// exception, these throw an Error.
namespace tokmill::jinja {

/// For a message: "a list".
std::string_view describe(const Value& value);
/// Says that `action` cannot be done to the value, or that it is undefined.
[[noreturn]] void refuse(std::string_view action, const Value& value);
/// For a function that goes into values within values.
void check_depth(size_t depth);

using Operator = Value (*)(Workspace&, const Value&, const Value&);

Value add(Workspace& space, const Value& left, const Value& right);
Value subtract(Workspace& space, const Value& left, const Value& right);
Value multiply(Workspace& space, const Value& left, const Value& right);
Value divide(Workspace& space, const Value& left, const Value& right);
Value divide_down(Workspace& space, const Value& left, const Value& right);
Value modulo(Workspace& space, const Value& left, const Value& right);
Value power(Workspace& space, const Value& left, const Value& right);
Value negate(const Value& number);

enum class Relation : uint8_t { kEqual, kUnequal, kLess, kAtMost, kMore, kAtLeast, kIn, kNotIn };

bool equals(Workspace& space, const Value& left, const Value& right, size_t depth = 0);
bool holds(Workspace& space, const Value& left, Relation relation, const Value& right);

/// What a loop over a value gives.
class Items {
 public:
  /// It uses up an iterator.
  Items(Workspace& space, const Value& iterable);

  size_t size() const { return source_.is(Kind::kObject) ? source_.size / 2 : source_.size; }
  Value operator[](size_t index) const {
    assert(index < size());
    if (source_.is(Kind::kRange))
      return Value::of_integer(source_.integer + int64_t(index) * source_.step);
    return source_.items[source_.is(Kind::kObject) ? 2 * index : index];
  }

 private:
  Value source_;
};

bool is_iterable(const Value& value);
/// A copy, which the caller may change.
Value to_list(Workspace& space, const Value& iterable);
/// Over a list.
Value make_iterator(Workspace& space, const Value& list);
/// An object's items, as a list of pairs.
Value list_pairs(Workspace& space, const Value& object);
/// Of keys and values in turn. A repeated key keeps its first place and its last value.
Value make_object(Workspace& space, std::span<const Value> members);
/// Null if the object lacks the key.
Value* find_key(Workspace& space, const Value& object, const Value& key);

size_t length_of(Workspace& space, const Value& value);
/// `value.name`
Value attribute_of(Workspace& space, const Value& value, std::string_view name);
/// `value[key]`
Value item_of(Workspace& space, const Value& value, const Value& key);
/// `value[start:stop:step]`, where a bound that is left out is none.
Value slice_of(Workspace& space, const Value& value, const Value& start, const Value& stop,
               const Value& step);

}  // namespace tokmill::jinja
