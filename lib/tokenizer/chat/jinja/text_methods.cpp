#include "lib/tokenizer/chat/jinja/text_methods.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"

namespace tokmill::jinja {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

enum class Side { kLeft, kRight };

size_t search_from(Side side, Workspace& space, std::string_view text, std::string_view wanted) {
  if (side == Side::kLeft) return search(space, text, wanted);
  const size_t at = text.rfind(wanted);
  space.spend_on((text.size() - (at == kNowhere ? 0 : at)) * wanted.size());
  return at;
}

/// Without the characters at one side for which `is_removed` holds.
template <typename Test>
std::string_view without(Side side, std::string_view text, Test is_removed) {
  while (side == Side::kLeft && !text.empty() && is_removed(utf8::first(text)))
    text.remove_prefix(utf8::decode(text.data()).size);
  while (side == Side::kRight && !text.empty() && is_removed(utf8::last(text)))
    text = text.substr(0, utf8::previous(text, text.size()));
  return text;
}

Value strip_sides(const Call& call, std::initializer_list<Side> sides) {
  const Value characters = call.bind("chars")[0];
  const std::string_view listed = characters.is_given() ? text_of(characters) : "";
  const auto is_removed = [&](char32_t c) {
    call.space.spend(1);
    if (!characters.is_given()) return python::is_space(c);
    return search(call.space, listed, utf8::Encoded(c).view()) != kNowhere;
  };
  std::string_view text = call.self.text();
  for (const Side side : sides) text = without(side, text, is_removed);
  return call.self.part(text);
}

std::string_view separator_of(const Value& argument) {
  if (text_of(argument).empty()) throw Error("a separator is empty");
  return argument.text();
}

/// Gathers the parts of one text.
struct Parts {
  Workspace& space;
  const Value& whole;
  Value list = Value::of_items(Kind::kList, {});

  void add(std::string_view bytes) {
    const Value part = whole.part(bytes);
    list = space.append(list, {&part, 1});
  }
};

void split_at_spaces(Side side, uint64_t most, Parts& parts) {
  std::string_view rest = without(side, parts.whole.text(), python::is_space);
  parts.space.spend_on(8 * parts.whole.size);
  for (uint64_t cuts = 0; cuts < most && !rest.empty(); ++cuts) {
    const auto others = without(side, rest, [](char32_t c) { return !python::is_space(c); });
    const size_t size = rest.size() - others.size();
    parts.add(side == Side::kLeft ? rest.substr(0, size) : rest.substr(others.size()));
    rest = without(side, others, python::is_space);
  }
  if (!rest.empty()) parts.add(rest);
}

void split_at(std::string_view separator, Side side, uint64_t most, Parts& parts) {
  std::string_view rest = parts.whole.text();
  for (uint64_t cuts = 0; cuts < most; ++cuts) {
    const size_t at = search_from(side, parts.space, rest, separator);
    if (at == kNowhere) break;
    const std::string_view before = rest.substr(0, at);
    const std::string_view after = rest.substr(at + separator.size());
    parts.add(side == Side::kLeft ? before : after);
    rest = side == Side::kLeft ? after : before;
  }
  parts.add(rest);
}

Value split_from(Side side, const Call& call) {
  const auto [separator, limit] = call.bind("sep", "maxsplit");
  const auto most = uint64_t(integer_or(limit, -1));
  Parts parts{call.space, call.self};
  if (separator.is_given()) {
    split_at(separator_of(separator), side, most, parts);
  } else {
    split_at_spaces(side, most, parts);
  }
  if (side == Side::kRight) std::ranges::reverse(parts.list.all());
  return parts.list;
}

Value partition_from(Side side, const Call& call) {
  const std::string_view separator = separator_of(call.bind("sep")[0]);
  const std::string_view text = call.self.text();
  const size_t found = search_from(side, call.space, text, separator);
  const size_t begin = found != kNowhere ? found : side == Side::kLeft ? text.size() : 0;
  const size_t size = found != kNowhere ? separator.size() : 0;
  const Value parts[] = {call.self.part(text.substr(0, begin)),
                         call.self.part(text.substr(begin, size)),
                         call.self.part(text.substr(begin + size))};
  return call.space.copy(Kind::kTuple, parts);
}

/// The arguments of the methods that look for one text in a part of another.
struct Query {
  Value wanted;
  std::optional<std::string_view> within;  // Nothing if it would begin after its end.

  explicit Query(const Call& call) : within(call.self.text()) {
    const auto [text, start, end] = call.bind("sub", "start", "end");
    wanted = text;
    if (!start.is_given() && !end.is_given()) return;
    const auto size = int64_t(length_of(call.space, call.self));
    const auto resolve = [&](const Value& bound, int64_t usual) {
      const int64_t index = bound.is_given() ? integer_or(bound, 0) : usual;
      return index < 0 ? std::max<int64_t>(index + size, 0) : index;
    };
    const Value first = Value::of_integer(resolve(start, 0));
    const Value last = Value::of_integer(std::min(resolve(end, size), size));
    within = slice_of(call.space, call.self, first, last, Value::of(Kind::kNone)).text();
    if (first.integer > last.integer) within.reset();
  }
};

Value has_at(Side side, const Call& call) {
  const Query query(call);
  std::span<const Value> choices(&query.wanted, 1);
  if (query.wanted.is(Kind::kTuple)) choices = query.wanted.all();
  return Value::of_bool(std::ranges::any_of(choices, [&](const Value& choice) {
    const std::string_view end = text_of(choice);
    call.space.spend_on(32 + end.size());
    if (!query.within) return false;
    return side == Side::kLeft ? query.within->starts_with(end) : query.within->ends_with(end);
  }));
}

Value find_from(Side side, const Call& call) {
  const Query query(call);
  const std::string_view wanted = text_of(query.wanted);
  const size_t at = query.within ? search_from(side, call.space, *query.within, wanted) : kNowhere;
  if (at == kNowhere) return Value::of_integer(-1);
  const Value before = call.self.part({call.self.bytes, query.within->data() + at});
  return Value::of_integer(int64_t(length_of(call.space, before)));
}

/// Calls `visit(offset)` for at most so many places where `wanted` is, which do not overlap.
template <typename Visit>
void for_each_place(Workspace& space, std::string_view text, std::string_view wanted, uint64_t most,
                    Visit visit) {
  size_t from = 0;
  for (uint64_t found = 0; found < most && from <= text.size(); ++found) {
    const size_t distance = search(space, text.substr(from), wanted);
    if (distance == kNowhere) return;
    visit(from + distance);
    from += distance + wanted.size();
    if (wanted.empty()) from += from < text.size() ? utf8::decode(&text[from]).size : 1;
  }
}

void refuse_markup(const Call& call) {
  if (call.self.is_markup) throw Error("this method of a string marked as safe is not supported");
}

}  // namespace

size_t search(Workspace& space, std::string_view text, std::string_view wanted) {
  if (wanted.empty()) return 0;
  if (wanted.size() > text.size()) return kNowhere;
  const void* found = memmem(text.data(), text.size(), wanted.data(), wanted.size());
  const size_t at =
      found != nullptr ? size_t(static_cast<const char*>(found) - text.data()) : kNowhere;
  space.spend_on(32 + std::min(at, text.size()) + wanted.size());
  return at;
}

namespace text_methods {

Value strip(const Call& call) { return strip_sides(call, {Side::kLeft, Side::kRight}); }
Value lstrip(const Call& call) { return strip_sides(call, {Side::kLeft}); }
Value rstrip(const Call& call) { return strip_sides(call, {Side::kRight}); }
Value split(const Call& call) { return split_from(Side::kLeft, call); }
Value rsplit(const Call& call) { return split_from(Side::kRight, call); }
Value partition(const Call& call) { return partition_from(Side::kLeft, call); }
Value rpartition(const Call& call) { return partition_from(Side::kRight, call); }
Value startswith(const Call& call) { return has_at(Side::kLeft, call); }
Value endswith(const Call& call) { return has_at(Side::kRight, call); }
Value find(const Call& call) { return find_from(Side::kLeft, call); }
Value rfind(const Call& call) { return find_from(Side::kRight, call); }

Value splitlines(const Call& call) {
  constexpr std::u32string_view kBreaks = U"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029";
  const bool keeps_ends = call.bind("keepends")[0].is_true();
  Parts lines{call.space, call.self};
  std::string_view rest = call.self.text();
  call.space.spend_on(8 * rest.size());
  while (!rest.empty()) {
    const std::string_view tail =
        without(Side::kLeft, rest, [&](char32_t c) { return kBreaks.find(c) == kBreaks.npos; });
    const size_t size = rest.size() - tail.size();
    const size_t end = tail.empty()               ? 0
                       : tail.starts_with("\r\n") ? 2
                                                  : utf8::decode(tail.data()).size;
    lines.add(rest.substr(0, keeps_ends ? size + end : size));
    rest.remove_prefix(size + end);
  }
  return lines.list;
}

Value removeprefix(const Call& call) {
  const size_t size = text_of(call.bind("prefix")[0]).size();
  return startswith(call).is_true() ? call.self.part(call.self.text().substr(size)) : call.self;
}

Value removesuffix(const Call& call) {
  const size_t size = text_of(call.bind("suffix")[0]).size();
  if (!endswith(call).is_true()) return call.self;
  return call.self.part(call.self.text().substr(0, call.self.size - size));
}

Value index(const Call& call) {
  const Value found = find(call);
  if (found.integer < 0) throw Error("index() does not find its argument");
  return found;
}

Value count(const Call& call) {
  const Query query(call);
  const std::string_view wanted = text_of(query.wanted);
  Value places = Value::of_integer(0);
  if (query.within)
    for_each_place(call.space, *query.within, wanted, UINT64_MAX,
                   [&](size_t) { ++places.integer; });
  return places;
}

Value replace(const Call& call) {
  refuse_markup(call);
  const auto arguments = call.bind("old", "new", "count");
  const std::string_view old = text_of(arguments[0]);
  const Value replacement = arguments[1].part(text_of(arguments[1]));
  const auto most = uint64_t(integer_or(arguments[2], -1));
  const std::string_view text = call.self.text();
  const size_t start = call.space.position();
  std::optional<size_t> done;
  for_each_place(call.space, text, old, most, [&](size_t at) {
    call.space.write(call.self.part(text.substr(0, at).substr(done.value_or(0))));
    call.space.write(replacement);
    done = at + old.size();
  });
  if (!done) return call.self;
  call.space.write(call.self.part(text.substr(*done)));
  return call.space.take(start);
}

Value join(const Call& call) {
  refuse_markup(call);
  const Items items(call.space, call.bind("iterable")[0]);
  call.space.spend(items.size());
  const size_t start = call.space.position();
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].is(Kind::kText)) refuse("join", items[i]);
    if (i > 0) call.space.write(call.self);
    call.space.write(items[i]);
  }
  return call.space.take(start);
}

Value isspace(const Call& call) {
  call.bind();
  return Value::of_bool(call.self.size > 0 && strip(call).size == 0);
}

}  // namespace text_methods
}  // namespace tokmill::jinja
