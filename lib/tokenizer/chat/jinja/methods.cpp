#include "formats/base/error.hpp"
#include "formats/base/names.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"
#include "lib/tokenizer/chat/jinja/text_methods.hpp"

namespace tokmill::jinja {
namespace {

Value get_member(const Call& call) {
  const auto [key, usual] = call.bind("key", "default");
  if (key.is(Kind::kAbsent)) refuse("look for", key);
  if (const Value* found = find_key(call.space, call.self, key)) return *found;
  return usual.is(Kind::kAbsent) ? Value::of(Kind::kNone) : usual;
}

Value view_items(const Call& call) {
  call.bind();
  return Value::of_items(Kind::kView, list_pairs(call.space, call.self).all());
}

/// Of the keys for 0, and of the values for 1.
template <size_t Half>
Value view_half(const Call& call) {
  const Value view = view_items(call);
  for (Value& pair : view.all()) pair = pair.items[Half];
  return view;
}

/// No template can change a value, so it may stand for its copy.
Value copy_of(const Call& call) {
  call.bind();
  return call.self;
}

Value count_items(const Call& call) {
  const Value wanted = call.bind("value")[0];
  return Value::of_integer(std::ranges::count_if(
      call.self.all(), [&](const Value& item) { return equals(call.space, item, wanted); }));
}

Value index_of_item(const Call& call) {
  const Value wanted = call.bind("value")[0];
  for (size_t i = 0; i < call.self.size; ++i) {
    if (equals(call.space, call.self.items[i], wanted)) return Value::of_integer(int64_t(i));
  }
  throw Error("index() does not find its argument");
}

constexpr Method kMethods[] = {{"append", nullptr, nullptr, changing_method},
                               {"capitalize", text_methods::capitalize},
                               {"casefold", unsupported_method},
                               {"center", unsupported_method},
                               {"clear", nullptr, changing_method, changing_method},
                               {"copy", nullptr, copy_of, copy_of},
                               {"count", text_methods::count, nullptr, count_items},
                               {"encode", unsupported_method},
                               {"endswith", text_methods::endswith},
                               {"expandtabs", unsupported_method},
                               {"extend", nullptr, nullptr, changing_method},
                               {"find", text_methods::find},
                               {"format", format_with_braces},
                               {"format_map", unsupported_method},
                               {"fromkeys", nullptr, unsupported_method},
                               {"get", nullptr, get_member},
                               {"index", text_methods::index, nullptr, index_of_item},
                               {"insert", nullptr, nullptr, changing_method},
                               {"isalnum", unsupported_method},
                               {"isalpha", unsupported_method},
                               {"isascii", unsupported_method},
                               {"isdecimal", unsupported_method},
                               {"isdigit", unsupported_method},
                               {"isidentifier", unsupported_method},
                               {"islower", unsupported_method},
                               {"isnumeric", unsupported_method},
                               {"isprintable", unsupported_method},
                               {"isspace", text_methods::isspace},
                               {"istitle", unsupported_method},
                               {"isupper", unsupported_method},
                               {"items", nullptr, view_items},
                               {"join", text_methods::join},
                               {"keys", nullptr, view_half<0>},
                               {"ljust", unsupported_method},
                               {"lower", text_methods::lower},
                               {"lstrip", text_methods::lstrip},
                               {"maketrans", unsupported_method},
                               {"partition", text_methods::partition},
                               {"pop", nullptr, changing_method, changing_method},
                               {"popitem", nullptr, changing_method},
                               {"remove", nullptr, nullptr, changing_method},
                               {"removeprefix", text_methods::removeprefix},
                               {"removesuffix", text_methods::removesuffix},
                               {"replace", text_methods::replace},
                               {"reverse", nullptr, nullptr, changing_method},
                               {"rfind", text_methods::rfind},
                               {"rindex", unsupported_method},
                               {"rjust", unsupported_method},
                               {"rpartition", text_methods::rpartition},
                               {"rsplit", text_methods::rsplit},
                               {"rstrip", text_methods::rstrip},
                               {"setdefault", nullptr, changing_method},
                               {"sort", nullptr, nullptr, changing_method},
                               {"split", text_methods::split},
                               {"splitlines", text_methods::splitlines},
                               {"startswith", text_methods::startswith},
                               {"strip", text_methods::strip},
                               {"swapcase", unsupported_method},
                               {"title", text_methods::title},
                               {"translate", unsupported_method},
                               {"update", nullptr, changing_method},
                               {"upper", text_methods::upper},
                               {"values", nullptr, view_half<1>},
                               {"zfill", unsupported_method}};
static_assert(std::ranges::is_sorted(kMethods, {}, &Method::name));

}  // namespace

Value changing_method(const Call& call) {
  throw Error("a template may not change {}", describe(call.self));
}

Value unsupported_method(const Call& call) {
  throw Error("this method of {} is not supported", describe(call.self));
}

Builtin Method::of(const Value& value) const {
  switch (value.kind) {
    case Kind::kText: return of_text;
    case Kind::kObject: return of_object;
    case Kind::kList: return of_list;
    case Kind::kTuple:
      return of_list == count_items || of_list == index_of_item ? of_list : nullptr;
    default: return nullptr;
  }
}

const Method* find_method(std::string_view name) {
  const Method* found = std::ranges::lower_bound(kMethods, name, {}, &Method::name);
  return found != std::end(kMethods) && found->name == name ? found : nullptr;
}

}  // namespace tokmill::jinja
