#pragma once

#include <algorithm>
#include <cassert>
#include <span>
#include <string_view>

#include "lib/tokenizer/chat/jinja/origin.hpp"

namespace tokmill::jinja {

struct Call;
struct Loop;
struct Statement;
struct Value;

/// A filter, a test, a method or a function.
using Builtin = Value (*)(const Call&);

/// Python's types, as far as a template can get hold of them.
enum class Kind : uint8_t {
  kUndefined,  ///< Its text is the name that was looked for.
  kAbsent,     ///< An argument that was not given.
  kNone,
  kBool,
  kInteger,
  kHugeInteger,  ///< Beyond 64 bits. It has only its text, and so can be printed but not added.
  kReal,
  kText,
  kList,
  kTuple,
  kView,  ///< Of an object's keys, values or items.
  kRange,
  kIterator,   ///< Its one item is the list of what it has not given yet.
  kObject,     ///< Its items are keys and values in turn.
  kNamespace,  ///< Its one item is an object, which changes.
  kLoop,
  kMacro,
  kFunction,  ///< A method's one item is what it belongs to.
};

/// The memory of a text that a template has put together. It may have room to grow.
struct Joined {
  char* bytes;
  Stretch* stretches;
  uint32_t size;
  uint32_t capacity;
  uint32_t stretch_count;
  uint32_t stretch_capacity;
};

/// The room after the items of a list.
struct Spare {
  Value* begin;
  Value* end;
};

/// It owns nothing: what it points to lies in a Workspace or a Program.
struct Value {
  Kind kind = Kind::kUndefined;
  bool is_joined = false;              ///< A text that has `joined`, and no one `origin`.
  bool is_markup = false;              ///< A text that is `safe`, and escapes what is added to it.
  Speaker speaker = Speaker::kNobody;  ///< Of an object that is a message.
  uint32_t size = 0;                   ///< In bytes or items.
  union {
    int64_t integer = 0;  ///< Also of a bool, and the start of a range.
    double real;
    const char* bytes;
    Value* items;
    Loop* loop;
    const Statement* macro;
  };
  union {
    int64_t step = 0;
    Origin origin;
    Joined* joined;
    Spare* spare;  ///< May be null.
    Builtin function;
  };

  static Value of(Kind kind) { return {.kind = kind}; }
  static Value of_bool(bool truth) { return {.kind = Kind::kBool, .integer = truth}; }
  static Value of_integer(int64_t number) { return {.kind = Kind::kInteger, .integer = number}; }
  static Value of_real(double number) { return {.kind = Kind::kReal, .real = number}; }
  static Value of_text(std::string_view text, Origin from = {}) {
    return {
        .kind = Kind::kText, .size = uint32_t(text.size()), .bytes = text.data(), .origin = from};
  }
  static Value of_items(Kind kind, std::span<Value> all) {
    return {.kind = kind, .size = uint32_t(all.size()), .items = all.data(), .spare = nullptr};
  }
  static Value of_function(Builtin builtin, Value* owner = nullptr) {
    return {.kind = Kind::kFunction, .items = owner, .function = builtin};
  }
  /// The name must outlive it.
  static Value undefined(std::string_view name) {
    return {.size = uint32_t(name.size()), .bytes = name.data()};
  }

  bool is(Kind other) const { return kind == other; }
  bool is_whole() const { return is(Kind::kInteger) || is(Kind::kBool); }
  bool is_number() const { return is_whole() || is(Kind::kReal); }
  bool is_list_or_tuple() const { return is(Kind::kList) || is(Kind::kTuple); }
  /// Of an argument.
  bool is_given() const { return !is(Kind::kAbsent) && !is(Kind::kNone); }

  double number() const { return is(Kind::kReal) ? real : double(integer); }
  std::string_view text() const { return {bytes, size}; }
  std::span<Value> all() const { return {items, size}; }

  /// Some of a text's own bytes, with their origins.
  Value part(std::string_view within) const {
    assert(is(Kind::kText) && within.size() <= size);
    Value cut = *this;
    cut.bytes = within.data();
    cut.size = uint32_t(within.size());
    return cut;
  }

  /// An object's value for a key that is a text. Null if it has none.
  Value* find(std::string_view key) const {
    assert(is(Kind::kObject));
    for (Value* member = items; member != items + size; member += 2) {
      if (member->is(Kind::kText) && member->text() == key) return member + 1;
    }
    return nullptr;
  }

  bool is_true() const {
    switch (kind) {
      case Kind::kUndefined:
      case Kind::kAbsent:
      case Kind::kNone: return false;
      case Kind::kBool:
      case Kind::kInteger: return integer != 0;
      case Kind::kReal: return real != 0;
      case Kind::kIterator:
      case Kind::kNamespace:
      case Kind::kLoop:
      case Kind::kMacro:
      case Kind::kFunction: return true;
      default: return size > 0;
    }
  }
};

/// Calls `visit(bytes, origin)` on the parts of a text, none of which is empty.
template <typename Visit>
void for_each_stretch(const Value& text, Visit visit) {
  assert(text.is(Kind::kText));
  if (text.size == 0) return;
  if (!text.is_joined) return visit(text.text(), text.origin);
  const Joined& whole = *text.joined;
  auto at = uint32_t(text.bytes - whole.bytes);
  const uint32_t end = at + text.size;
  const Stretch* stretch =
      std::partition_point(whole.stretches, whole.stretches + whole.stretch_count,
                           [at](const Stretch& other) { return other.end <= at; });
  for (; at < end; ++stretch) {
    const uint32_t next = std::min(stretch->end, end);
    visit(std::string_view(whole.bytes + at, next - at), stretch->origin);
    at = next;
  }
}

}  // namespace tokmill::jinja
