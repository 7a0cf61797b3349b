#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::jinja {
namespace {

[[noreturn]] void refuse_format(std::string_view field) {
  throw Error("the format {} is not supported", quote(field));
}

/// `field` is all of %s, %r, %d, or of a %d with a width, such as %02d.
void print_field(Workspace& space, std::string_view field, const Value& argument) {
  if (field == "%s") return print(space, argument);
  if (field == "%r") return print_literal(space, argument);
  const std::string_view digits = field.substr(1, field.size() - 2);
  const auto width = digits.empty() ? 1 : parse_integer<uint8_t>(digits).value_or(0);
  if (!field.ends_with('d') || width == 0) refuse_format(field);
  if (!argument.is_whole()) refuse("give %d", argument);
  space.write(digits.starts_with('0') ? fmt::format("{:0{}}", argument.integer, width)
                                      : fmt::format("{:{}}", argument.integer, width));
}

}  // namespace

Value format_with_percent(Workspace& space, const Value& pattern, const Value& arguments) {
  if (pattern.is_markup) refuse_format(pattern.text());
  std::span<const Value> rest(&arguments, 1);
  if (arguments.is(Kind::kTuple)) rest = arguments.all();
  const size_t start = space.position();
  std::string_view text = pattern.text();
  for (size_t at = text.find('%'); at != text.npos; at = text.find('%')) {
    space.spend(1);
    space.write(pattern.part(text.substr(0, at)));
    const size_t letter = std::min(text.find_first_not_of("0123456789", at + 1), text.size() - 1);
    const std::string_view field = text.substr(at, letter + 1 - at);
    text.remove_prefix(letter + 1);
    if (field == "%%") {
      space.write("%");
      continue;
    }
    if (rest.empty()) throw Error("a format has too few arguments");
    print_field(space, field, rest.front());
    rest = rest.subspan(1);
  }
  space.write(pattern.part(text));
  // Python takes these for a mapping of names, of which none has to be used.
  const bool may_be_unused =
      is_iterable(arguments) && !arguments.is(Kind::kTuple) && !arguments.is(Kind::kText);
  if (!rest.empty() && !may_be_unused) throw Error("a format has too many arguments");
  return space.take(start);
}

Value format_with_braces(const Call& call) {
  Workspace& space = call.space;
  const Value& pattern = call.self;
  if (pattern.is_markup) refuse_format(pattern.text());
  const size_t start = space.position();
  std::string_view text = pattern.text();
  size_t next = 0;
  for (size_t at = text.find_first_of("{}"); at != text.npos; at = text.find_first_of("{}")) {
    space.spend(1);
    const bool is_doubled = at + 1 < text.size() && text[at + 1] == text[at];
    space.write(pattern.part(text.substr(0, at + is_doubled)));
    const size_t end = is_doubled ? at + 1 : text.find('}', at);
    if (end == text.npos || end == at) refuse_format(text.substr(at));
    const std::string_view name = text.substr(at + 1, end - at - 1);
    text.remove_prefix(end + 1);
    if (is_doubled) continue;

    const std::optional<size_t> number = name.empty() ? next++ : parse_integer<size_t>(name);
    const bool is_listed = number && *number < call.positional.size();
    const Value* argument = is_listed ? &call.positional[*number] : call.named.find(name);
    if (argument == nullptr) refuse_format(fmt::format("{{{}}}", name));
    print(space, *argument);
  }
  space.write(pattern.part(text));
  return space.take(start);
}

}  // namespace tokmill::jinja
