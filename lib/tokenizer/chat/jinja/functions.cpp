#include <chrono>
#include <ctime>

#include "formats/base/error.hpp"
#include "formats/base/names.hpp"
#include "formats/base/strings.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::jinja {
namespace {

Value make_range(const Call& call) {
  constexpr int64_t kLongest = 100'000;  // The sandbox's own limit.
  const auto [first, second, third] = call.bind("", "", "");
  if (first.is(Kind::kAbsent)) refuse("make a range of", first);
  const auto bound = [](const Value& argument, int64_t usual) {
    const int64_t number = integer_or(argument, usual);
    if (number != int32_t(number)) throw Error("a range is limited to numbers of 32 bits");
    return number;
  };
  const bool has_start = !second.is(Kind::kAbsent);
  const int64_t start = has_start ? bound(first, 0) : 0;
  const int64_t stop = bound(has_start ? second : first, 0);
  const int64_t step = bound(third, 1);
  if (step == 0) throw Error("a range has a step of 0");
  const int64_t size = std::max<int64_t>(0, (stop - start + step - (step > 0 ? 1 : -1)) / step);
  if (size > kLongest) throw Error("a range is longer than the limit of {}", kLongest);
  return {.kind = Kind::kRange, .size = uint32_t(size), .integer = start, .step = step};
}

Value make_dict(const Call& call) {
  if (call.positional.empty()) return make_object(call.space, call.named.all());
  if (call.positional.size() > 1) throw Error("dict() has too many arguments");
  const Value& first = call.positional[0];
  if (first.is(Kind::kUndefined)) refuse("make an object of", first);
  Value members = Value::of_items(Kind::kList, {});
  if (first.is(Kind::kObject)) {
    members = Value::of_items(Kind::kList, first.all());
  } else {
    const Items pairs(call.space, first);
    for (size_t i = 0; i < pairs.size(); ++i) {
      const Value pair = to_list(call.space, pairs[i]);
      if (pair.size != 2) refuse("make a key and a value of", pairs[i]);
      members = call.space.append(members, pair.all());
    }
  }
  Value object = make_object(call.space, call.space.append(members, call.named.all()).all());
  if (first.speaker != Speaker::kNobody) object.speaker = speaker_of(object);
  return object;
}

Value make_namespace(const Call& call) {
  const Value members = make_dict(call);
  return call.space.copy(Kind::kNamespace, {&members, 1});
}

Value make_named_dict(const Call& call) {
  Value object = make_dict(call);
  if (call.named.find("role") != nullptr) object.speaker = speaker_of(object);
  return object;
}

Value raise_exception(const Call& call) {
  constexpr size_t kLongest = 1000;
  const Value message = to_text(call.space, call.bind("message")[0]);
  const Value none = Value::of(Kind::kNone);
  throw Refusal("{}",
                slice_of(call.space, message, none, Value::of_integer(kLongest), none).text());
}

constexpr NamedBuiltin kFunctions[] = {{"range", make_range},
                                       {"dict", make_named_dict},
                                       {"namespace", make_namespace},
                                       {"raise_exception", raise_exception},
                                       {"cycler"},
                                       {"joiner"},
                                       {"lipsum"}};

std::optional<std::chrono::year_month_day> parse_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto field = [&](size_t at, size_t size) {
    return parse_integer<uint16_t>(text.substr(at, size)).value_or(0);
  };
  const std::chrono::year_month_day date(std::chrono::year(field(0, 4)),
                                         std::chrono::month(field(5, 2)),
                                         std::chrono::day(field(8, 2)));
  return date.ok() && field(0, 4) > 0 ? std::optional(date) : std::nullopt;
}

std::tm midnight_of(std::chrono::year_month_day date) {
  using namespace std::chrono;
  const sys_days day(date);
  return {.tm_mday = int(unsigned(date.day())),
          .tm_mon = int(unsigned(date.month())) - 1,
          .tm_year = int(date.year()) - 1900,
          .tm_wday = int(weekday(day).c_encoding()),
          .tm_yday = int((day - sys_days(date.year() / January / 1)).count())};
}

/// Python fills in these itself, for a time without a zone. %s would depend on the machine's.
std::string without_zones(std::string_view format) {
  std::string out;
  for (size_t at = 0; at < format.size(); ++at) {
    const std::string_view field = format.substr(at, format[at] == '%' ? 2 : 1);
    at += field.size() - 1;
    if (field == "%s") throw Error("strftime_now: %s is not supported");
    if (field != "%z" && field != "%Z") out += field == "%f" ? "000000" : field;
  }
  return out;
}

}  // namespace

void Call::bind_all(std::span<const std::string_view> parameters,
                    std::span<Value> arguments) const {
  if (positional.size() > parameters.size()) throw Error("a call has too many arguments");
  const auto rest = std::copy(positional.begin(), positional.end(), arguments.begin());
  std::fill(rest, arguments.end(), Value::of(Kind::kAbsent));
  for (size_t i = 0; i < named.size; i += 2) {
    const std::string_view name = named.items[i].text();
    const auto index = size_t(std::ranges::find(parameters, name) - parameters.begin());
    if (index == parameters.size() || !arguments[index].is(Kind::kAbsent))
      throw Error("a call cannot take the argument {}", quote(name));
    arguments[index] = named.items[i + 1];
  }
}

int64_t integer_or(const Value& argument, int64_t usual) {
  if (argument.is(Kind::kAbsent)) return usual;
  if (!argument.is_whole()) refuse("count with", argument);
  return argument.integer;
}

std::string_view text_of(const Value& argument) {
  if (!argument.is(Kind::kText)) refuse("take for a string", argument);
  return argument.text();
}

Speaker speaker_of(const Value& object) {
  const Value* role = object.find("role");
  if (role == nullptr || !role->is(Kind::kText)) return Speaker::kNobody;
  const Role* known = row_named(kRoles, role->text());
  return known != nullptr ? known->speaker : Speaker::kOther;
}

const NamedBuiltin* find_function(std::string_view name) { return row_named(kFunctions, name); }

bool is_date(std::string_view text) { return parse_date(text).has_value(); }

Value format_date(const Call& call) {
  const auto date = parse_date(call.self.text());
  if (!date) throw UsageError("the chat template asks for the date; pass --date YYYY-MM-DD");
  const std::string format = without_zones(text_of(call.bind("format")[0]));
  call.space.spend(32 + format.size());
  const std::tm time = midnight_of(*date);
  char text[1024];
  const size_t size = std::strftime(text, sizeof text, format.c_str(), &time);
  const size_t start = call.space.position();
  call.space.write({text, size});
  return call.space.take(start);
}

}  // namespace tokmill::jinja
