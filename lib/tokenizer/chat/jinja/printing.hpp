#pragma once

#include <optional>
#include <string>

#include "lib/tokenizer/chat/jinja/workspace.hpp"

/// Values as text, the way Python spells them. Strings keep their origins throughout.
namespace tokmill::jinja {

/// `str(value)`
void print(Workspace& space, const Value& value);
/// `repr(value)`
void print_literal(Workspace& space, const Value& value);
Value to_text(Workspace& space, const Value& value);
/// `a ~ b ~ c`
Value concatenate(Workspace& space, std::span<const Value> values);
/// As markup, with HTML's entities unless it is markup already.
Value escape(Workspace& space, const Value& value);

/// The arguments of `json.dumps`.
struct JsonStyle {
  bool is_ascii = false;
  bool sorts_keys = false;
  std::optional<std::string_view> indent;
  std::string_view comma = ", ";
  std::string_view colon = ": ";
};

void print_json(Workspace& space, const Value& value, const JsonStyle& style);

/// As `\x1b` or `\u200b`.
std::string spell_escape(char32_t code);

/// `pattern % arguments`, for %s, %r and %d.
Value format_with_percent(Workspace& space, const Value& pattern, const Value& arguments);
/// `pattern.format(...)`, for fields without a format of their own.
Value format_with_braces(const Call& call);

}  // namespace tokmill::jinja
