#include "formats/base/error.hpp"
#include "lib/tokenizer/chat/jinja/operations.hpp"
#include "lib/tokenizer/chat/jinja/text_methods.hpp"

namespace tokmill::jinja {
namespace {

/// A long double holds every integer here exactly, as Python's comparisons need.
long double exactly(const Value& number) {
  return number.is_whole() ? static_cast<long double>(number.integer) : number.real;
}

bool have_equal_items(Workspace& space, const Value& left, const Value& right, size_t depth) {
  const Items lefts(space, left);
  const Items rights(space, right);
  for (size_t i = 0; i < lefts.size(); ++i) {
    if (!equals(space, lefts[i], rights[i], depth + 1)) return false;
  }
  return true;
}

bool have_equal_members(Workspace& space, const Value& left, const Value& right, size_t depth) {
  for (size_t i = 0; i < left.size; i += 2) {
    const Value* other = find_key(space, right, left.items[i]);
    if (other == nullptr || !equals(space, left.items[i + 1], *other, depth + 1)) return false;
  }
  return true;
}

std::partial_ordering order_of(Workspace& space, const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) return exactly(left) <=> exactly(right);
  if (left.kind == right.kind && left.is(Kind::kText)) {
    space.spend_on(std::min(left.size, right.size));
    return left.text() <=> right.text();
  }
  if (left.kind != right.kind || !left.is_list_or_tuple())
    throw Error("there is no order between {} and {}", describe(left), describe(right));
  for (size_t i = 0; i < std::min(left.size, right.size); ++i) {
    // That goes down first, and so bounds the depth here too.
    if (!equals(space, left.items[i], right.items[i]))
      return order_of(space, left.items[i], right.items[i]);
  }
  return left.size <=> right.size;
}

bool is_within(Workspace& space, const Value& wanted, const Value& container) {
  if (container.is(Kind::kObject)) return find_key(space, container, wanted) != nullptr;
  if (container.is(Kind::kText)) {
    if (!wanted.is(Kind::kText)) refuse("search a string for", wanted);
    return search(space, container.text(), wanted.text()) != std::string_view::npos;
  }
  const Value rest = container.is(Kind::kIterator) ? *container.items : container;
  const Items items(space, container);
  for (size_t i = 0; i < items.size(); ++i) {
    if (!equals(space, wanted, items[i])) continue;
    if (container.is(Kind::kIterator))
      *container.items = Value::of_items(Kind::kList, rest.all().subspan(i + 1));
    return true;
  }
  return false;
}

}  // namespace

bool equals(Workspace& space, const Value& left, const Value& right, size_t depth) {
  space.spend(1);
  if (left.is_number() && right.is_number()) return exactly(left) == exactly(right);
  if (left.kind != right.kind) return false;
  switch (left.kind) {
    case Kind::kUndefined:
    case Kind::kNone: return true;
    case Kind::kHugeInteger:
    case Kind::kText:
      if (left.size != right.size) return false;
      space.spend_on(left.size);
      return left.text() == right.text();
    case Kind::kList:
    case Kind::kTuple:
    case Kind::kRange:
      check_depth(depth);
      return left.size == right.size && have_equal_items(space, left, right, depth);
    case Kind::kObject:
      check_depth(depth);
      return left.size == right.size && have_equal_members(space, left, right, depth);
    case Kind::kIterator:
    case Kind::kNamespace: return left.items == right.items;
    default: refuse("compare", left);
  }
}

bool holds(Workspace& space, const Value& left, Relation relation, const Value& right) {
  switch (relation) {
    case Relation::kEqual: return equals(space, left, right);
    case Relation::kUnequal: return !equals(space, left, right);
    case Relation::kLess: return std::is_lt(order_of(space, left, right));
    case Relation::kAtMost: return std::is_lteq(order_of(space, left, right));
    case Relation::kMore: return std::is_gt(order_of(space, left, right));
    case Relation::kAtLeast: return std::is_gteq(order_of(space, left, right));
    case Relation::kIn: return is_within(space, left, right);
    default: return !is_within(space, left, right);
  }
}

}  // namespace tokmill::jinja
