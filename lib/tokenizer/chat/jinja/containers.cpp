#include <unordered_map>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"

namespace tokmill::jinja {
namespace {

Value list_characters(Workspace& space, const Value& text) {
  const Value list = space.make(Kind::kList, utf8::count(text.text()));
  Value* next = list.items;
  utf8::for_each(text.text(), [&](char32_t, std::string_view character) {
    *next = text.part(character);
    next->is_markup = false;
    ++next;
  });
  return list;
}

/// Where a character begins, or the nearer end if there is none. A negative index counts back.
size_t find_character(Workspace& space, std::string_view text, int64_t index) {
  size_t at = index < 0 ? text.size() : 0;
  for (int64_t i = index; i < 0 && at > 0; ++i) at = utf8::previous(text, at);
  for (int64_t i = 0; i < index && at < text.size(); ++i) at += utf8::decode(&text[at]).size;
  space.spend_on(8 * (index < 0 ? text.size() - at : at));
  return at;
}

std::optional<Value> character_at(Workspace& space, const Value& text, int64_t index) {
  const size_t at = find_character(space, text.text(), index);
  const bool is_before_start = index < 0 && at == 0 && index + int64_t(length_of(space, text)) < 0;
  if (at == text.size || is_before_start) return std::nullopt;
  return text.part({text.bytes + at, utf8::decode(text.bytes + at).size});
}

bool can_be_key(const Value& key) {
  return !key.is(Kind::kList) && !key.is(Kind::kObject) && !key.is(Kind::kView);
}

/// Python's own `value[key]`.
std::optional<Value> subscript(Workspace& space, const Value& value, const Value& key) {
  if (value.is(Kind::kObject) && can_be_key(key)) {
    const Value* found = find_key(space, value, key);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  if (!key.is_whole()) return std::nullopt;
  if (value.is(Kind::kText)) return character_at(space, value, key.integer);
  if (!value.is_list_or_tuple() && !value.is(Kind::kRange)) return std::nullopt;
  const int64_t index = key.integer < 0 ? key.integer + value.size : key.integer;
  if (index < 0 || index >= value.size) return std::nullopt;
  return Items(space, value)[size_t(index)];
}

/// Python's own `value.name`, as far as the sandbox shows it.
std::optional<Value> own_attribute(Workspace& space, const Value& value, std::string_view name) {
  if (value.is(Kind::kUndefined) || value.is(Kind::kLoop)) refuse("look into", value);
  if (value.is(Kind::kNamespace)) return subscript(space, *value.items, Value::of_text(name));
  const Method* method = find_method(name);
  const Builtin function = method != nullptr ? method->of(value) : nullptr;
  if (function == nullptr) return std::nullopt;
  if (function == changing_method) return Value::undefined(name);
  return Value::of_function(function, space.copy(Kind::kList, {&value, 1}).items);
}

/// The indexes that a slice takes of so many items.
struct Indexes {
  int64_t first;
  int64_t step;
  size_t count;

  Indexes(const Value& start, const Value& stop, int64_t stride, int64_t size)
      : step(std::clamp(stride, -size - 1, size + 1)) {
    const int64_t lowest = step < 0 ? -1 : 0;
    const int64_t highest = lowest + size;
    const auto resolve = [&](const Value& bound, int64_t usual) {
      if (bound.is(Kind::kNone)) return usual;
      return std::clamp(bound.integer < 0 ? bound.integer + size : bound.integer, lowest, highest);
    };
    first = resolve(start, step < 0 ? highest : lowest);
    const int64_t end = resolve(stop, step < 0 ? lowest : highest);
    const int64_t distance = step < 0 ? first - end : end - first;
    count = distance > 0 ? size_t((distance - 1) / std::abs(step) + 1) : 0;
  }

  size_t operator[](size_t i) const { return size_t(first + int64_t(i) * step); }
};

Value slice_text(Workspace& space, const Value& text, const Value& start, const Value& stop,
                 int64_t step) {
  if (step == 1) {
    const auto place = [&](const Value& bound, size_t usual) {
      return bound.is(Kind::kNone) ? usual : find_character(space, text.text(), bound.integer);
    };
    const size_t begin = place(start, 0);
    const size_t end = std::max(begin, place(stop, text.size));
    return text.part(text.text().substr(begin, end - begin));
  }
  const Items characters(space, text);
  const Indexes taken(start, stop, step, int64_t(characters.size()));
  const size_t position = space.position();
  for (size_t i = 0; i < taken.count; ++i) space.write(characters[taken[i]]);
  Value sliced = space.take(position);
  sliced.is_markup = text.is_markup;
  return sliced;
}

}  // namespace

std::string_view describe(const Value& value) {
  switch (value.kind) {
    case Kind::kUndefined: return "an undefined value";
    case Kind::kAbsent: return "a missing argument";
    case Kind::kNone: return "none";
    case Kind::kBool: return "a boolean";
    case Kind::kInteger:
    case Kind::kReal: return "a number";
    case Kind::kHugeInteger: return "a number of more than 64 bits";
    case Kind::kText: return "a string";
    case Kind::kList: return "a list";
    case Kind::kTuple: return "a tuple";
    case Kind::kView: return "a view of an object";
    case Kind::kRange: return "a range";
    case Kind::kIterator: return "an iterator";
    case Kind::kObject: return "an object";
    case Kind::kNamespace: return "a namespace";
    case Kind::kLoop: return "a loop";
    default: return "a function";
  }
}

void refuse(std::string_view action, const Value& value) {
  if (value.is(Kind::kUndefined) && value.size > 0)
    throw Error("{} is undefined", quote(value.text()));
  throw Error("cannot {} {}", action, describe(value));
}

void check_depth(size_t depth) {
  if (depth > Limits::kDeepestValue)
    throw Error("a value nests deeper than the limit of {}", Limits::kDeepestValue);
}

bool is_iterable(const Value& value) {
  constexpr Kind kKinds[] = {Kind::kList,     Kind::kText,      Kind::kObject,
                             Kind::kTuple,    Kind::kView,      Kind::kRange,
                             Kind::kIterator, Kind::kUndefined, Kind::kLoop};
  return std::ranges::find(kKinds, value.kind) != std::end(kKinds);
}

Items::Items(Workspace& space, const Value& iterable) : source_(iterable) {
  if (!is_iterable(iterable) || iterable.is(Kind::kLoop)) refuse("loop over", iterable);
  const Value nothing = Value::of_items(Kind::kList, {});
  if (iterable.is(Kind::kUndefined)) source_ = nothing;
  if (iterable.is(Kind::kText)) source_ = list_characters(space, iterable);
  if (iterable.is(Kind::kIterator)) source_ = std::exchange(*iterable.items, nothing);
}

Value to_list(Workspace& space, const Value& iterable) {
  const Items items(space, iterable);
  const Value list = space.make(Kind::kList, items.size());
  for (size_t i = 0; i < items.size(); ++i) list.items[i] = items[i];
  return list;
}

Value make_iterator(Workspace& space, const Value& list) {
  return space.copy(Kind::kIterator, {&list, 1});
}

Value list_pairs(Workspace& space, const Value& object) {
  const Value pairs = space.make(Kind::kList, object.size / 2);
  for (size_t i = 0; i < pairs.size; ++i)
    pairs.items[i] = Value::of_items(Kind::kTuple, object.all().subspan(2 * i, 2));
  return pairs;
}

Value* find_key(Workspace& space, const Value& object, const Value& key) {
  if (key.is(Kind::kText)) {
    space.spend_on(uint64_t{object.size} * (1 + key.size / 32));
    return object.find(key.text());
  }
  if (!can_be_key(key)) refuse("make a key of", key);
  for (size_t i = 0; i < object.size; i += 2) {
    if (equals(space, object.items[i], key)) return &object.items[i + 1];
  }
  return nullptr;
}

Value make_object(Workspace& space, std::span<const Value> members) {
  constexpr size_t kMostSearched = 128;
  assert(members.size() % 2 == 0);
  Value object = space.make(Kind::kObject, members.size());
  object.size = 0;
  std::unordered_map<std::string_view, Value*> places;
  for (size_t i = 0; i < members.size(); i += 2) {
    const Value& key = members[i];
    Value* const next = object.items + object.size + 1;
    Value* earlier = members.size() > kMostSearched && key.is(Kind::kText)
                         ? places.emplace(key.text(), next).first->second
                         : find_key(space, object, key);
    if (earlier != nullptr && earlier != next) {
      *earlier = members[i + 1];
      continue;
    }
    std::copy_n(&key, 2, object.items + object.size);
    object.size += 2;
  }
  return object;
}

size_t length_of(Workspace& space, const Value& value) {
  if (value.is(Kind::kText)) {
    space.spend_on(value.size);
    return utf8::count(value.text());
  }
  if (!is_iterable(value) || value.is(Kind::kIterator)) refuse("take the length of", value);
  return Items(space, value).size();
}

Value attribute_of(Workspace& space, const Value& value, std::string_view name) {
  if (const auto own = own_attribute(space, value, name)) return *own;
  return subscript(space, value, Value::of_text(name)).value_or(Value::undefined(name));
}

Value item_of(Workspace& space, const Value& value, const Value& key) {
  if (value.is(Kind::kUndefined)) refuse("look into", value);
  if (const auto item = subscript(space, value, key)) return *item;
  if (!key.is(Kind::kText)) return {};
  return own_attribute(space, value, key.text()).value_or(Value::undefined(key.text()));
}

Value slice_of(Workspace& space, const Value& value, const Value& start, const Value& stop,
               const Value& step) {
  for (const Value& bound : {start, stop, step}) {
    if (!bound.is(Kind::kNone) && !bound.is_whole()) refuse("slice by", bound);
  }
  const int64_t stride = step.is(Kind::kNone) ? 1 : step.integer;
  if (stride == 0) throw Error("a slice has a step of 0");
  if (value.is(Kind::kText)) return slice_text(space, value, start, stop, stride);
  if (!value.is_list_or_tuple() && !value.is(Kind::kRange)) refuse("slice", value);

  const Items items(space, value);
  const Indexes taken(start, stop, stride, value.size);
  if (value.is(Kind::kRange)) {
    return {.kind = Kind::kRange,
            .size = uint32_t(taken.count),
            .integer = taken.count > 0 ? items[taken[0]].integer : 0,
            .step = taken.count > 1 ? value.step * taken.step : 1};
  }
  if (stride == 1) return Value::of_items(value.kind, value.all().subspan(taken[0], taken.count));
  const Value sliced = space.make(value.kind, taken.count);
  for (size_t i = 0; i < taken.count; ++i) sliced.items[i] = items[taken[i]];
  return sliced;
}

}  // namespace tokmill::jinja
