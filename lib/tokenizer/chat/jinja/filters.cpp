#include <cmath>

#include "formats/base/names.hpp"
#include "formats/base/python_text.hpp"
#include "lib/tokenizer/chat/jinja/list_filters.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"
#include "lib/tokenizer/chat/jinja/text_methods.hpp"

namespace tokmill::jinja {
namespace {

/// The filter that is a method of the value's text.
template <Builtin Function>
Value on_text(const Call& call) {
  return Function({call.space, to_text(call.space, call.self), call.positional, call.named});
}

Value filter_string(const Call& call) {
  call.bind();
  return to_text(call.space, call.self);
}

Value filter_safe(const Call& call) {
  Value text = filter_string(call);
  text.is_markup = true;
  return text;
}

Value filter_escape(const Call& call) { return escape(call.space, filter_string(call)); }

Value filter_length(const Call& call) {
  call.bind();
  return Value::of_integer(int64_t(length_of(call.space, call.self)));
}

Value filter_default(const Call& call) {
  const auto [usual, also_if_false] = call.bind("default_value", "boolean");
  const bool is_missing =
      call.self.is(Kind::kUndefined) || (also_if_false.is_true() && !call.self.is_true());
  if (!is_missing) return call.self;
  return usual.is(Kind::kAbsent) ? Value::of_text("") : usual;
}

Value filter_replace(const Call& call) {
  const auto [old, replacement, count] = call.bind("old", "new", "count");
  const Value arguments[] = {to_text(call.space, old), to_text(call.space, replacement),
                             count.is_given() ? count : Value::of_integer(-1)};
  Value text = to_text(call.space, call.self);
  text.is_markup = false;
  return text_methods::replace({call.space, text, arguments});
}

Value filter_format(const Call& call) {
  if (call.named.size > 0) throw Error("format with names is not supported");
  const Value arguments = call.space.copy(Kind::kTuple, call.positional);
  return format_with_percent(call.space, to_text(call.space, call.self), arguments);
}

/// An argument that is a string, or a number of spaces.
Value indentation_of(Workspace& space, const Value& width) {
  return width.is(Kind::kText) ? width : multiply(space, Value::of_text(" "), width);
}

Value filter_indent(const Call& call) {
  const auto [width, also_first, also_blank] = call.bind("width", "first", "blank");
  Workspace& space = call.space;
  const Value indentation =
      indentation_of(space, width.is(Kind::kAbsent) ? Value::of_integer(4) : width);
  const Value lines =
      text_methods::splitlines({space, add(space, call.self, Value::of_text("\n"))});
  const size_t start = space.position();
  for (size_t i = 0; i < lines.size; ++i) {
    const bool is_indented =
        i == 0 ? also_first.is_true() : also_blank.is_true() || lines.items[i].size > 0;
    if (i > 0) space.write("\n");
    if (is_indented) space.write(indentation);
    space.write(lines.items[i]);
  }
  Value text = space.take(start);
  text.is_markup = call.self.is_markup;
  return text;
}

/// Transformers' own, which is json.dumps.
Value filter_tojson(const Call& call) {
  const auto [is_ascii, indent, separators, sorts_keys] =
      call.bind("ensure_ascii", "indent", "separators", "sort_keys");
  JsonStyle style{.is_ascii = is_ascii.is_true(), .sorts_keys = sorts_keys.is_true()};
  if (indent.is_given()) {
    style.indent = indentation_of(call.space, indent).text();
    style.comma = ",";
  }
  if (separators.is_given()) {
    const Items both(call.space, separators);
    if (both.size() != 2) throw Error("tojson takes two separators");
    style.comma = text_of(both[0]);
    style.colon = text_of(both[1]);
  }
  const size_t start = call.space.position();
  print_json(call.space, call.self, style);
  return call.space.take(start);
}

/// Python's float(), for ASCII digits.
std::optional<double> to_real(Workspace& space, const Value& value) {
  if (value.is(Kind::kUndefined)) refuse("make a number of", value);
  if (value.is_number()) return value.number();
  if (!value.is(Kind::kText) && !value.is(Kind::kHugeInteger)) return std::nullopt;
  space.spend_on(value.size);
  std::string_view text = python::strip(value.text());
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return python::parse_real(text);
}

Value filter_float(const Call& call) {
  const Value usual = call.bind("default")[0];
  if (const auto number = to_real(call.space, call.self)) return Value::of_real(*number);
  return usual.is(Kind::kAbsent) ? Value::of_real(0) : usual;
}

Value filter_int(const Call& call) {
  const Value usual = call.bind("default")[0];
  if (call.self.is(Kind::kHugeInteger)) return call.self;
  if (call.self.is_whole()) return Value::of_integer(call.self.integer);
  const std::optional<double> number = to_real(call.space, call.self);
  if (call.self.is(Kind::kText)) {
    if (const auto whole = python::parse_int(call.self.text())) return Value::of_integer(*whole);
  }
  if (!number || std::isnan(*number)) return usual.is(Kind::kAbsent) ? Value::of_integer(0) : usual;
  if (std::abs(*number) >= 0x1p63) throw Error("a result needs more than the limit of 64 bits");
  return Value::of_integer(int64_t(*number));
}

Value filter_abs(const Call& call) {
  call.bind();
  const Value opposite = negate(call.self);
  return std::signbit(opposite.number()) ? negate(opposite) : opposite;
}

Value filter_round(const Call& call) {
  const int64_t digits = integer_or(call.bind("precision")[0], 0);
  if (digits < 0 || digits > 100) throw Error("rounding to {} digits is not supported", digits);
  if (!call.self.is_number()) refuse("round", call.self);
  if (call.self.is_whole()) return Value::of_integer(call.self.integer);
  return Value::of_real(*python::parse_real(fmt::format("{:.{}f}", call.self.real, digits)));
}

constexpr NamedBuiltin kFilters[] = {{"abs", filter_abs},
                                     {"capitalize", on_text<text_methods::capitalize>},
                                     {"count", filter_length},
                                     {"d", filter_default},
                                     {"default", filter_default},
                                     {"dictsort", list_filters::dictsort},
                                     {"e", filter_escape},
                                     {"escape", filter_escape},
                                     {"first", list_filters::first},
                                     {"float", filter_float},
                                     {"format", filter_format},
                                     {"indent", filter_indent},
                                     {"int", filter_int},
                                     {"items", list_filters::items},
                                     {"join", list_filters::join},
                                     {"last", list_filters::last},
                                     {"length", filter_length},
                                     {"list", list_filters::list},
                                     {"lower", on_text<text_methods::lower>},
                                     {"map", list_filters::map},
                                     {"max", list_filters::max},
                                     {"min", list_filters::min},
                                     {"reject", list_filters::reject},
                                     {"rejectattr", list_filters::rejectattr},
                                     {"replace", filter_replace},
                                     {"reverse", list_filters::reverse},
                                     {"round", filter_round},
                                     {"safe", filter_safe},
                                     {"select", list_filters::select},
                                     {"selectattr", list_filters::selectattr},
                                     {"sort", list_filters::sort},
                                     {"string", filter_string},
                                     {"sum", list_filters::sum},
                                     {"title", on_text<text_methods::title_words>},
                                     {"tojson", filter_tojson},
                                     {"trim", on_text<text_methods::strip>},
                                     {"unique", list_filters::unique},
                                     {"upper", on_text<text_methods::upper>},
                                     {"attr"},
                                     {"batch"},
                                     {"center"},
                                     {"filesizeformat"},
                                     {"forceescape"},
                                     {"groupby"},
                                     {"pprint"},
                                     {"random"},
                                     {"slice"},
                                     {"striptags"},
                                     {"truncate"},
                                     {"urlencode"},
                                     {"urlize"},
                                     {"wordcount"},
                                     {"wordwrap"},
                                     {"xmlattr"}};

}  // namespace

const NamedBuiltin* find_filter(std::string_view name) { return row_named(kFilters, name); }

}  // namespace tokmill::jinja
