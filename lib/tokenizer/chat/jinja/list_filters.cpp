#include "lib/tokenizer/chat/jinja/list_filters.hpp"

#include "formats/base/strings.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"
#include "lib/tokenizer/chat/jinja/text_methods.hpp"

namespace tokmill::jinja::list_filters {
namespace {

/// What a `path` such as "function.name" leads to, or without one the item itself. `usual` takes
/// the place of each step that is undefined.
Value follow(Workspace& space, Value item, const Value& path,
             const Value& usual = Value::of(Kind::kAbsent)) {
  if (!path.is_given()) return item;
  const auto go_to = [&](const Value& key) {
    space.spend(1);
    item = item_of(space, item, key);
    if (item.is(Kind::kUndefined) && usual.is_given()) item = usual;
  };
  if (!path.is(Kind::kText)) {
    go_to(path);
    return item;
  }
  for (size_t at = 0; at <= path.size;) {
    const std::string_view step = path.text().substr(at, path.text().find('.', at) - at);
    const auto number = parse_integer<uint32_t>(step);
    go_to(number ? Value::of_integer(*number) : path.part(step));
    at += step.size() + 1;
  }
  return item;
}

/// A list of what the `path` leads to in each item.
Value follow_all(const Call& call, const Value& path) {
  const Value all = to_list(call.space, call.self);
  for (Value& item : all.all()) item = follow(call.space, item, path);
  return all;
}

/// Each item after what it is compared by.
std::span<std::pair<Value, Value>> with_keys(Workspace& space, const Value& iterable,
                                             const Value& path, const Value& case_sensitive) {
  const Items all(space, iterable);
  auto* keyed = space.allocate<std::pair<Value, Value>>(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    Value key = follow(space, all[i], path);
    if (key.is(Kind::kText) && !case_sensitive.is_true()) key = text_methods::lower({space, key});
    std::construct_at(keyed + i, key, all[i]);
  }
  return {keyed, all.size()};
}

/// With `skips_equal`, equal keys need have no order, as in Jinja's `sort`.
Value sorted(Workspace& space, std::span<std::pair<Value, Value>> keyed, const Value& reverses,
             bool skips_equal) {
  const Relation before = reverses.is_true() ? Relation::kMore : Relation::kLess;
  std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
    space.spend(1);
    if (skips_equal && equals(space, a.first, b.first)) return false;
    return holds(space, a.first, before, b.first);
  });
  const Value result = space.make(Kind::kList, keyed.size());
  std::ranges::transform(keyed, result.items, &std::pair<Value, Value>::second);
  return result;
}

Value extreme(const Call& call, Relation beats) {
  const auto [case_sensitive, path] = call.bind("case_sensitive", "attribute");
  const auto keyed = with_keys(call.space, call.self, path, case_sensitive);
  if (keyed.empty()) return {};
  const auto* best = &keyed.front();
  for (const auto& other : keyed.subspan(1)) {
    if (holds(call.space, other.first, beats, best->first)) best = &other;
  }
  return best->second;
}

/// Of a filter or a test that is named by an argument.
Builtin named_by(const Value& argument, const NamedBuiltin* (*find)(std::string_view)) {
  const NamedBuiltin* found = find(text_of(argument));
  if (found == nullptr || found->function == nullptr)
    throw Error("the filter or test {} is not supported", quote(argument.text()));
  return found->function;
}

/// Those that map and select take whatever is false for empty.
Value items_or_none(const Call& call) {
  return call.self.is_true() ? to_list(call.space, call.self) : Value::of_items(Kind::kList, {});
}

Value choose(const Call& call, bool has_path, bool keeps_passing) {
  if (has_path && call.positional.empty()) throw Error("the name of an attribute is missing");
  const Value path = has_path ? call.positional[0] : Value::of(Kind::kNone);
  const std::span<const Value> test = call.positional.subspan(has_path ? 1 : 0);
  Value all = items_or_none(call);
  const auto is_left_out = [&](const Value& item) {
    Value result = follow(call.space, item, path);
    if (!test.empty())
      result = named_by(test[0], find_test)({call.space, result, test.subspan(1), call.named});
    return result.is_true() != keeps_passing;
  };
  all.size = uint32_t(std::remove_if(all.items, all.items + all.size, is_left_out) - all.items);
  return make_iterator(call.space, all);
}

}  // namespace

Value list(const Call& call) {
  call.bind();
  return to_list(call.space, call.self);
}

Value first(const Call& call) {
  call.bind();
  if (call.self.is(Kind::kIterator) && call.self.items->size > 0) {
    const std::span<Value> rest = call.self.items->all();
    *call.self.items = Value::of_items(Kind::kList, rest.subspan(1));
    return rest.front();
  }
  const Items all(call.space, call.self);
  return all.size() > 0 ? all[0] : Value();
}

Value last(const Call& call) {
  call.bind();
  if (call.self.is(Kind::kIterator)) refuse("take the last of", call.self);
  if (call.self.is(Kind::kText)) return item_of(call.space, call.self, Value::of_integer(-1));
  const Items all(call.space, call.self);
  return all.size() > 0 ? all[all.size() - 1] : Value();
}

Value reverse(const Call& call) {
  call.bind();
  const Value none = Value::of(Kind::kNone);
  if (call.self.is(Kind::kText))
    return slice_of(call.space, call.self, none, none, Value::of_integer(-1));
  const Value all = list(call);
  std::ranges::reverse(all.all());
  return call.self.is(Kind::kIterator) ? all : make_iterator(call.space, all);
}

Value items(const Call& call) {
  if (call.self.is(Kind::kUndefined)) return make_iterator(call.space, list(call));
  call.bind();
  if (!call.self.is(Kind::kObject)) refuse("take the keys and values of", call.self);
  return make_iterator(call.space, list_pairs(call.space, call.self));
}

Value join(const Call& call) {
  const auto [separator, path] = call.bind("d", "attribute");
  const Value all = follow_all(call, path);
  const size_t start = call.space.position();
  for (size_t i = 0; i < all.size; ++i) {
    if (i > 0 && !separator.is(Kind::kAbsent)) print(call.space, separator);
    print(call.space, all.items[i]);
  }
  return call.space.take(start);
}

Value sum(const Call& call) {
  const auto [path, start] = call.bind("attribute", "start");
  if (start.is(Kind::kText)) refuse("sum up", start);
  Value total = start.is(Kind::kAbsent) ? Value::of_integer(0) : start;
  for (const Value& item : follow_all(call, path).all()) total = add(call.space, total, item);
  return total;
}

Value map(const Call& call) {
  constexpr size_t kMostArguments = 64;  // Each may name this filter again.
  if (call.positional.size() > kMostArguments)
    throw Error("map has more than the limit of {} arguments", kMostArguments);
  const Value all = items_or_none(call);
  for (Value& item : all.all()) {
    if (call.positional.empty()) {
      const auto [path, usual] = call.bind("attribute", "default");
      item = follow(call.space, item, path, usual);
    } else {
      const Builtin filter = named_by(call.positional[0], find_filter);
      item = filter({call.space, item, call.positional.subspan(1), call.named});
    }
  }
  return make_iterator(call.space, all);
}

Value select(const Call& call) { return choose(call, false, true); }
Value reject(const Call& call) { return choose(call, false, false); }
Value selectattr(const Call& call) { return choose(call, true, true); }
Value rejectattr(const Call& call) { return choose(call, true, false); }
Value min(const Call& call) { return extreme(call, Relation::kLess); }
Value max(const Call& call) { return extreme(call, Relation::kMore); }

Value sort(const Call& call) {
  const auto [reverses, case_sensitive, path] = call.bind("reverse", "case_sensitive", "attribute");
  if (path.is(Kind::kText) && path.text().find(',') != std::string_view::npos)
    throw Error("sorting by several attributes is not supported");
  return sorted(call.space, with_keys(call.space, call.self, path, case_sensitive), reverses, true);
}

Value dictsort(const Call& call) {
  const auto [case_sensitive, by, reverses] = call.bind("case_sensitive", "by", "reverse");
  const std::string_view half = by.is(Kind::kAbsent) ? "key" : text_of(by);
  if (half != "key" && half != "value") throw Error("dictsort is by key or by value");
  if (!call.self.is(Kind::kObject)) refuse("take the keys and values of", call.self);
  const auto keyed = with_keys(call.space, list_pairs(call.space, call.self),
                               Value::of_integer(half == "value"), case_sensitive);
  return sorted(call.space, keyed, reverses, false);
}

Value unique(const Call& call) {
  const auto [case_sensitive, path] = call.bind("case_sensitive", "attribute");
  const auto keyed = with_keys(call.space, call.self, path, case_sensitive);
  // An object keeps the first place of each key. Going backwards gives it the first item too.
  const Value members = call.space.make(Kind::kList, 4 * keyed.size());
  for (size_t i = 0; i < 2 * keyed.size(); ++i) {
    const auto& [key, item] = keyed[std::min(i, 2 * keyed.size() - 1 - i)];
    members.items[2 * i] = key;
    members.items[2 * i + 1] = item;
  }
  const Value kept = list_pairs(call.space, make_object(call.space, members.all()));
  for (Value& pair : kept.all()) pair = pair.items[1];
  return make_iterator(call.space, kept);
}

}  // namespace tokmill::jinja::list_filters
