#include "lib/tokenizer/match/regex_reader.hpp"

#include <cctype>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

using unicode::Ranges;

constexpr std::string_view kClassEscapes = "sSdDwWhHpP";

Ranges single(char32_t c) { return {{c, c}}; }

}  // namespace

bool RegexReader::eat(std::string_view text) {
  if (!rest_.starts_with(text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

char32_t RegexReader::next() {
  if (rest_.empty()) throw Error("the pattern ends too early");
  const auto [code, size] = utf8::decode_checked(rest_);
  if (code == utf8::kInvalid) throw Error("the pattern is not valid UTF-8");
  rest_.remove_prefix(size);
  return code;
}

std::string_view RegexReader::take_until(char end) {
  const size_t size = rest_.find(end);
  if (size == std::string_view::npos) throw Error("a '{}' is missing", end);
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size + 1);
  return taken;
}

RegexReader::Atom RegexReader::read_atom() {
  if (eat(".")) return {Atom::kNamedClass, unicode::complement(single('\n'))};
  if (eat("[")) {
    const Atom::Kind kind = rest_.starts_with('^') ? Atom::kNegatedBrackets : Atom::kBrackets;
    return {kind, bracket_class(0)};
  }
  const bool is_class =
      rest_.size() > 1 && rest_[0] == '\\' && kClassEscapes.find(rest_[1]) != kClassEscapes.npos;
  return {is_class ? Atom::kNamedClass : Atom::kLiteral, item(false)};
}

Ranges RegexReader::negated_if(bool is_negated, const Ranges& set) const {
  const Ranges folded = caseless_ && rust_ ? unicode::in_any_case(set) : set;
  return is_negated ? unicode::complement(folded) : folded;
}

Ranges RegexReader::bracket_class(int depth) {
  if (depth > 100) throw Error("classes nest too deeply");
  const bool negated = eat("^");
  Ranges allowed = unicode::complement({});
  Ranges set;
  for (bool first = true; first || !eat("]"); first = false) {
    if (rest_.starts_with("[:")) throw Error("POSIX classes are not supported");
    if (eat("&&")) {
      allowed = unicode::intersect(allowed, negated_if(false, set));
      set.clear();
      continue;
    }
    Ranges part = eat("[") ? bracket_class(depth + 1) : item(true);
    const bool is_char = part.size() == 1 && part[0].first == part[0].last;
    if (is_char && !rest_.starts_with("-]") && eat("-")) {
      const Ranges end = item(true);
      if (end.size() != 1 || end[0].first < part[0].first) throw Error("a range is malformed");
      part[0].last = end[0].first;
    }
    set = unicode::unite(std::move(set), part);
  }
  set = unicode::intersect(allowed, negated_if(false, set));
  // Oniguruma folds case once, within the outermost brackets.
  if (caseless_ && depth == 0) set = unicode::in_any_case(set);
  return negated_if(negated, set);
}

Ranges RegexReader::item(bool in_class) {
  if (!eat("\\")) return single(next());
  const char32_t c = next();
  const auto or_not = [c](const Ranges& set) { return c < 'a' ? unicode::complement(set) : set; };
  switch (c) {
    case 's':
    case 'S': return or_not(unicode::ranges("\\s"));
    case 'd':
    case 'D': return or_not(unicode::ranges("Nd"));
    case 'w':
    case 'W': return or_not(word_class(in_class));
    case 'h':
    case 'H': return or_not({{'0', '9'}, {'A', 'F'}, {'a', 'f'}});
    case 'p':
    case 'P': return property(in_class, c == 'P');
    case 'e': return single('\x1B');
    case 'x': return single(hexadecimal(2));
    case 'u': return single(hexadecimal(4));
    case 't': return single('\t');
    case 'n': return single('\n');
    case 'v': return single('\v');
    case 'f': return single('\f');
    case 'r': return single('\r');
    default:
      if (c >= 0x80 || std::isalnum(int(c)) == 0) return single(c);
      throw Error("the escape \\{} is not supported", char(c));
  }
}

Ranges RegexReader::word_class(bool in_class) const {
  return unicode::ranges(rust_ ? "word" : in_class ? "[\\w]" : "\\w");
}

Ranges RegexReader::property(bool in_class, bool is_negated) {
  const bool braced = eat("{");
  if (braced && eat("^")) is_negated = !is_negated;
  const std::string name = braced ? std::string(take_until('}')) : std::string(1, char(next()));
  // The tables with names in lower case are the stages' own, and not what a regex means.
  std::optional<Ranges> set;
  if (name == "punctuation") {
    set = unicode::ranges("P");
  } else if (name == "word") {
    set = word_class(in_class);
  } else if (!name.empty() && name[0] >= 'A' && name[0] <= 'Z') {
    set = unicode::find_ranges(name);
  }
  if (!set) throw Error("the Unicode property {} is not supported", quote(name));
  return negated_if(is_negated, *set);
}

char32_t RegexReader::hexadecimal(size_t length) {
  const bool braced = eat("{");
  const std::string_view digits = braced ? take_until('}') : rest_.substr(0, length);
  if (!braced) rest_.remove_prefix(digits.size());
  const auto code = parse_integer<uint32_t>(digits, 16);
  if (!code || *code >= utf8::kCodePoints) throw Error("{} is no code point", quote(digits));
  if (!rust_ && !braced && length == 2 && *code >= 0x80) {
    throw Error("the raw byte \\x{} is not supported", digits);
  }
  return *code;
}

}  // namespace tokmill
