#include "lib/tokenizer/chat/jinja/printing.hpp"

#include <charconv>
#include <cmath>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill::jinja {
namespace {

/// `respell` is asked about each character that `may_change`, and gives nothing to leave it.
template <typename MayChange, typename Respell>
void write_respelled(Workspace& space, const Value& text, MayChange may_change, Respell respell) {
  for_each_stretch(text, [&](std::string_view bytes, Origin origin) {
    size_t done = 0;
    for (size_t at = 0; at < bytes.size(); ++at) {
      if (!may_change(uint8_t(bytes[at])) || utf8::is_continuation(bytes[at])) continue;
      const auto [code, size] = utf8::decode(&bytes[at]);
      const std::string spelling = respell(code);
      if (spelling.empty()) continue;
      space.write(bytes.substr(done, at - done), origin);
      space.write(spelling, origin);
      done = at + size;
    }
    space.write(bytes.substr(done), origin);
  });
}

void print_integer(Workspace& space, int64_t number) {
  char digits[24];
  space.write({digits, std::to_chars(digits, std::end(digits), number).ptr});
}

void print_real(Workspace& space, double number) {
  if (std::isnan(number)) return space.write("nan");
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e16);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char digits[32];
  const std::string_view text(digits, std::to_chars(digits, std::end(digits), number, format).ptr);
  space.write(text);
  if (is_plain && text.find('.') == text.npos) space.write(".0");
}

bool is_unprintable(char32_t code) {
  static const unicode::Set kUnprintable(
      unicode::unite(unicode::ranges("C"), unicode::ranges("Z")));
  return kUnprintable.contains(code);
}

void print_quoted(Workspace& space, const Value& text) {
  const auto has = [&](char c) { return text.text().find(c) != std::string_view::npos; };
  const char* mark = has('\'') && !has('"') ? "\"" : "'";
  const auto may_change = [&](uint8_t c) {
    return c < ' ' || c > '~' || c == '\\' || c == uint8_t(*mark);
  };
  space.write(mark);
  write_respelled(space, text, may_change, [](char32_t code) -> std::string {
    const size_t letter = std::u32string_view(U"\\'\"\n\r\t").find(code);
    if (letter != std::u32string_view::npos) return {'\\', "\\'\"nrt"[letter]};
    return is_unprintable(code) ? spell_escape(code) : "";
  });
  space.write(mark);
}

void print_nested(Workspace& space, const Value& value, size_t depth) {
  check_depth(depth);
  space.spend(1);
  if (value.is(Kind::kUndefined)) return space.write("Undefined");
  if (value.is(Kind::kText)) {
    if (value.is_markup) space.write("Markup(");
    print_quoted(space, value);
    return space.write(value.is_markup ? ")" : "");
  }
  const bool is_object = value.is(Kind::kObject);
  if (!is_object && !value.is_list_or_tuple()) return print(space, value);

  const std::string_view brackets = is_object ? "{}" : value.is(Kind::kList) ? "[]" : "()";
  space.write(brackets.substr(0, 1));
  for (size_t i = 0; i < value.size; ++i) {
    if (i > 0) space.write(is_object && i % 2 == 1 ? ": " : ", ");
    print_nested(space, value.items[i], depth + 1);
  }
  if (value.is(Kind::kTuple) && value.size == 1) space.write(",");
  space.write(brackets.substr(1));
}

class JsonPrinter {
 public:
  JsonPrinter(Workspace& space, const JsonStyle& style) : space_(space), style_(style) {}

  void print_any(const Value& value, size_t depth) {
    check_depth(depth);
    space_.spend(1);
    if (value.is(Kind::kText)) {
      print_string(value);
    } else if (value.is(Kind::kObject)) {
      print_items(style_.sorts_keys ? sorted(value) : value, "{}", depth);
    } else if (value.is_list_or_tuple()) {
      print_items(value, "[]", depth);
    } else {
      print_scalar(value);
    }
  }

 private:
  void print_scalar(const Value& value) {
    if (value.is(Kind::kNone)) return space_.write("null");
    if (value.is(Kind::kBool)) return space_.write(value.is_true() ? "true" : "false");
    if (!value.is_number() && !value.is(Kind::kHugeInteger)) refuse("make JSON of", value);
    if (!value.is(Kind::kReal) || std::isfinite(value.real)) return print(space_, value);
    space_.write(std::isnan(value.real) ? "NaN" : value.real > 0 ? "Infinity" : "-Infinity");
  }

  void print_string(const Value& text) {
    const uint8_t last_plain = style_.is_ascii ? '~' : 0xFF;
    const auto may_change = [last_plain](uint8_t c) {
      return c < ' ' || c > last_plain || c == '"' || c == '\\';
    };
    space_.write("\"");
    write_respelled(space_, text, may_change, [](char32_t code) -> std::string {
      const size_t letter = std::u32string_view(U"\\\"\n\r\t\b\f").find(code);
      if (letter != std::u32string_view::npos) return {'\\', "\\\"nrtbf"[letter]};
      if (code < 0x10000) return fmt::format("\\u{:04x}", uint32_t{code});
      return fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    });
    space_.write("\"");
  }

  void print_key(const Value& key) {
    if (key.is(Kind::kText)) return print_string(key);
    space_.write("\"");
    print_scalar(key);
    space_.write("\"");
  }

  Value sorted(const Value& object) {
    const Value pairs = list_pairs(space_, object);
    std::ranges::stable_sort(pairs.all(), [&](const Value& a, const Value& b) {
      return holds(space_, a.items[0], Relation::kLess, b.items[0]);
    });
    const Value members = space_.make(Kind::kObject, object.size);
    for (size_t i = 0; i < pairs.size; ++i)
      std::copy_n(pairs.items[i].items, 2, members.items + 2 * i);
    return members;
  }

  void break_line(size_t depth) {
    if (!style_.indent) return;
    space_.write("\n");
    for (size_t i = 0; i < depth; ++i) space_.write(*style_.indent);
  }

  void print_items(const Value& value, std::string_view brackets, size_t depth) {
    const size_t stride = value.is(Kind::kObject) ? 2 : 1;
    space_.write(brackets.substr(0, 1));
    for (size_t i = 0; i < value.size; i += stride) {
      if (i > 0) space_.write(style_.comma);
      break_line(depth + 1);
      if (value.is(Kind::kObject)) {
        print_key(value.items[i]);
        space_.write(style_.colon);
      }
      print_any(value.items[i + stride - 1], depth + 1);
    }
    if (value.size > 0) break_line(depth);
    space_.write(brackets.substr(1));
  }

  Workspace& space_;
  const JsonStyle& style_;
};

}  // namespace

std::string spell_escape(char32_t code) {
  if (code < 0x100) return fmt::format("\\x{:02x}", uint32_t{code});
  if (code < 0x10000) return fmt::format("\\u{:04x}", uint32_t{code});
  return fmt::format("\\U{:08x}", uint32_t{code});
}

void print(Workspace& space, const Value& value) {
  switch (value.kind) {
    case Kind::kText: return space.write(value);
    case Kind::kUndefined: return;
    case Kind::kNone: return space.write("None");
    case Kind::kBool: return space.write(value.is_true() ? "True" : "False");
    case Kind::kInteger: return print_integer(space, value.integer);
    case Kind::kHugeInteger: return space.write(value.text());
    case Kind::kReal: return print_real(space, value.real);
    case Kind::kList:
    case Kind::kTuple:
    case Kind::kObject: return print_nested(space, value, 0);
    default: refuse("print", value);  // Python would show its own insides, or an address.
  }
}

void print_literal(Workspace& space, const Value& value) { print_nested(space, value, 0); }

Value to_text(Workspace& space, const Value& value) {
  if (value.is(Kind::kText)) return value;
  const size_t start = space.position();
  print(space, value);
  return space.take(start);
}

Value concatenate(Workspace& space, std::span<const Value> values) {
  // It may be all that a template has gathered so far.
  const bool grows = values.front().is(Kind::kText) && values.front().is_joined;
  const size_t start = space.position();
  for (const Value& value : values.subspan(grows ? 1 : 0)) print(space, value);
  Value text = grows ? space.take_after(values.front(), start) : space.take(start);
  text.is_markup = false;
  return text;
}

Value escape(Workspace& space, const Value& value) {
  static constexpr std::string_view kMarks = "&<>\"'";
  static constexpr const char* kEntities[] = {"&amp;", "&lt;", "&gt;", "&#34;", "&#39;"};
  if (value.is_markup) return value;
  const Value text = to_text(space, value);
  const size_t start = space.position();
  write_respelled(
      space, text, [](uint8_t c) { return kMarks.find(char(c)) != kMarks.npos; },
      [](char32_t code) { return kEntities[kMarks.find(char(code))]; });
  Value escaped = space.take(start);
  escaped.is_markup = true;
  return escaped;
}

void print_json(Workspace& space, const Value& value, const JsonStyle& style) {
  JsonPrinter(space, style).print_any(value, 0);
}

}  // namespace tokmill::jinja
