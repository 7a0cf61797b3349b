#include "lib/match/translate.hpp"

#include <cctype>
#include <vector>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

using unicode::Ranges;

Ranges single(char32_t c) { return {{c, c}}; }

class Translator {
 public:
  explicit Translator(const spec::Pattern& pattern)
      : rest_(pattern.text), rust_(pattern.syntax == spec::Pattern::Syntax::kRust) {}

  Translation run() {
    while (!rest_.empty()) element();
    if (!groups_.empty()) throw Error("a group is not closed");
    if (!contextual_ && !out_.needs_backtracking) out_.alphabet = std::move(alphabet_);
    return std::move(out_);
  }

 private:
  struct Group {
    size_t start;
    bool caseless_outside;
  };

  bool eat(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char32_t next() {
    if (rest_.empty()) throw Error("the pattern ends too early");
    const auto [code, size] = utf8::decode_checked(rest_);
    if (code == utf8::kInvalid) throw Error("the pattern is not valid UTF-8");
    rest_.remove_prefix(size);
    return code;
  }

  std::string_view take_until(char end) {
    const size_t size = rest_.find(end);
    if (size == std::string_view::npos) throw Error("a '{}' is missing", end);
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size + 1);
    return taken;
  }

  void element() {
    if (eat("|")) {
      out_.pattern += '|';
      previous_letter_ = 0;
    } else if (eat("(")) {
      open_group();
    } else if (eat(")")) {
      close_group();
    } else if (!quantifier() && !assertion()) {
      const bool is_dot = eat(".");
      atom(is_dot ? unicode::complement(single('\n')) : eat("[") ? bracket_class() : item(false));
    }
  }

  void open_group() {
    if (eat("?i)")) {
      // Oniguruma makes a group of all that follows, alternatives too; RE2 does not.
      out_.needs_backtracking |= !out_.pattern.empty();
      out_.pattern += "(?i)";
      caseless_ = true;
      return;
    }
    if (groups_.size() > 100) throw Error("groups nest too deeply");
    groups_.push_back({out_.pattern.size(), caseless_});
    out_.pattern += '(';
    for (const std::string_view kind : {"?:", "?i:", "?=", "?!", "?<=", "?<!", "?>"}) {
      if (!eat(kind)) continue;
      out_.pattern += kind;
      out_.needs_backtracking |= !kind.ends_with(':');
      caseless_ |= kind == "?i:";
      return;
    }
    if (eat("?<") || eat("?P<")) take_until('>');
    if (rest_.starts_with('?'))
      throw Error("the group {} is not supported", quote(rest_.substr(0, 4)));
  }

  void close_group() {
    if (groups_.empty()) throw Error("a ')' has no group");
    out_.pattern += ')';
    atom_start_ = groups_.back().start;
    caseless_ = groups_.back().caseless_outside;
    groups_.pop_back();
  }

  bool quantifier() {
    std::string text(1, rest_[0]);
    const bool counted = rest_[0] == '{';
    if (counted) {
      const size_t end = rest_.find_first_not_of("0123456789,", 1);
      if (end == std::string_view::npos || end == 1 || rest_[end] != '}') return false;
      text = replace_all(rest_.substr(0, end + 1), "{,", "{0,");
      rest_.remove_prefix(end + 1);
    } else if (!eat("*") && !eat("+") && !eat("?")) {
      return false;
    }
    out_.pattern += text;
    // Oniguruma reads a{2}? and a{1,2}+ as a repeat of a repeat, not as lazy and possessive.
    const bool exact = counted && text.find(',') == std::string::npos;
    if (!rust_ && counted && (rest_.starts_with('+') || (exact && rest_.starts_with('?')))) {
      wrap_atom("(?:");
    } else if (eat("?")) {
      if (!exact) out_.pattern += '?';
    } else if (eat("+")) {
      wrap_atom("(?>");
      out_.needs_backtracking = true;
    }
    return true;
  }

  void wrap_atom(std::string_view opening) { out_.pattern.insert(atom_start_, opening) += ')'; }

  bool assertion() {
    const std::string_view before = rest_;
    if (eat("\\A") || (rust_ && eat("^"))) {
      out_.pattern += "\\A";
    } else if (eat("\\z") || (rust_ && eat("$"))) {
      out_.pattern += "\\z";
    } else if (eat("$")) {
      out_.pattern += "(?m:$)";
    } else if (eat("\\b") || eat("\\B")) {
      const std::string word = spell(word_class(false));
      out_.pattern += before[1] == 'b' ? fmt::format("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word)
                                       : fmt::format("(?:(?<={0})(?={0})|(?<!{0})(?!{0}))", word);
      out_.needs_backtracking = true;
    } else if (eat("^") || eat("\\Z") || eat("\\1") || eat("\\2") || eat("\\3")) {
      out_.pattern += before.substr(0, before.size() - rest_.size());
      out_.needs_backtracking = true;
    } else {
      return false;
    }
    contextual_ = true;
    return true;
  }

  void atom(const Ranges& set) {
    atom_start_ = out_.pattern.size();
    out_.pattern += spell(set);
    alphabet_ = unicode::unite(std::move(alphabet_), set);
    if (!caseless_ || set.empty()) return;
    // Only Oniguruma folds one character to several, as in ss for U+00DF and fi for U+FB01.
    const char32_t letter = set[0].first | 0x20;
    const bool ligature =
        (previous_letter_ == 's' && (letter == 's' || letter == 't')) ||
        (previous_letter_ == 'f' && (letter == 'f' || letter == 'i' || letter == 'l'));
    out_.needs_backtracking |= !rust_ && (ligature || set.back().last >= 0x80);
    previous_letter_ = letter;
    contextual_ = true;
  }

  static std::string spell(const Ranges& set) {
    if (set.empty()) return "[^\\x{0}-\\x{10FFFF}]";
    if (set.size() == 1 && set[0].first == set[0].last) {
      return fmt::format("\\x{{{:X}}}", uint32_t{set[0].first});
    }
    std::string text = "[";
    for (const auto [first, last] : set) {
      text += fmt::format("\\x{{{:X}}}-\\x{{{:X}}}", uint32_t{first}, uint32_t{last});
    }
    return text + ']';
  }

  /// Reads up to and including the closing bracket.
  Ranges bracket_class(int depth = 0) {
    if (depth > 100) throw Error("classes nest too deeply");
    const bool negated = eat("^");
    Ranges allowed = unicode::complement({});
    Ranges set;
    for (bool first = true; first || !eat("]"); first = false) {
      if (rest_.starts_with("[:")) throw Error("POSIX classes are not supported");
      if (eat("&&")) {
        allowed = unicode::intersect(allowed, std::exchange(set, {}));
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
    set = unicode::intersect(allowed, set);
    return negated ? unicode::complement(set) : set;
  }

  /// A character or an escape.
  Ranges item(bool in_class) {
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
      case 'p':
      case 'P': return or_not(property(in_class));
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

  Ranges word_class(bool in_class) const {
    return unicode::ranges(rust_ ? "word" : in_class ? "[\\w]" : "\\w");
  }

  Ranges property(bool in_class) {
    const bool braced = eat("{");
    const bool negated = braced && eat("^");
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
    return negated ? unicode::complement(*set) : *set;
  }

  char32_t hexadecimal(size_t length) {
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

  std::string_view rest_;
  bool rust_;
  Translation out_;
  Ranges alphabet_;
  std::vector<Group> groups_;
  size_t atom_start_ = 0;  // Where in the output the thing that a quantifier repeats begins.
  char32_t previous_letter_ = 0;
  bool caseless_ = false;
  bool contextual_ = false;
};

}  // namespace

Translation translate(const spec::Pattern& pattern) { return Translator(pattern).run(); }

}  // namespace tokmill
