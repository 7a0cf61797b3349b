#include "lib/tokenizer/match/translate.hpp"

#include <vector>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/tokenizer/match/regex_reader.hpp"

namespace tokmill {
namespace {

using unicode::Ranges;

constexpr size_t kLongestTranslation = size_t{4} << 20;
/// Of counted repeats within each other, multiplied.
constexpr uint64_t kMostRepeats = 100'000;

struct GroupKind {
  std::string_view spelling;
  RegexTree::Kind kind;
};
constexpr GroupKind kGroupKinds[] = {{"?:", RegexTree::kChoice},  {"?i:", RegexTree::kChoice},
                                     {"?=", RegexTree::kAhead},   {"?!", RegexTree::kNotAhead},
                                     {"?<=", RegexTree::kBehind}, {"?<!", RegexTree::kNotBehind},
                                     {"?>", RegexTree::kAtomic}};

/// \b, or else \B.
RegexTree word_edge(const Ranges& word, bool is_edge) {
  using enum RegexTree::Kind;
  return RegexTree::pair(kChoice,
                         RegexTree::pair(kSequence, RegexTree::look(kBehind, word),
                                         RegexTree::look(is_edge ? kNotAhead : kAhead, word)),
                         RegexTree::pair(kSequence, RegexTree::look(kNotBehind, word),
                                         RegexTree::look(is_edge ? kAhead : kNotAhead, word)));
}

/// Whether a member beyond ASCII folds to several characters, as U+00DF does to ss, or is one of
/// those several.
bool has_long_fold(const Ranges& set) {
  static const Ranges involved = unicode::ranges("long fold");
  return !unicode::intersect(set, involved).empty();
}

class Translator : RegexReader {
 public:
  explicit Translator(const spec::Pattern& pattern) : RegexReader(pattern) {}

  Translation run() {
    while (!rest_.empty()) {
      element();
      if (out_.pattern.size() > kLongestTranslation)
        throw Error("with its classes spelled out, it passes the limit of {} bytes",
                    kLongestTranslation);
    }
    if (!groups_.empty()) throw Error("a group is not closed");
    if (!contextual_ && !out_.needs_backtracking) out_.alphabet = std::move(alphabet_);
    out_.tree = tree_.finish();
    return std::move(out_);
  }

 private:
  struct Group {
    size_t start;
    bool caseless_outside;
    uint64_t repeats = 1;  // The most of any atom in it.
  };

  void element() {
    if (eat("|")) {
      out_.pattern += '|';
      tree_.next_alternative();
      previous_letter_ = 0;
    } else if (eat("(")) {
      open_group();
    } else if (eat(")")) {
      close_group();
    } else if (!quantifier() && !assertion()) {
      atom(read_atom());
    }
  }

  void open_group() {
    if (eat("?i)")) {
      caseless_ = true;
      if (rust_) return;
      // Oniguruma makes a group of all that follows, alternatives too; RE2 does not.
      if (!out_.pattern.empty()) leave_to_oniguruma();
      out_.pattern += "(?i)";
      return;
    }
    if (groups_.size() > 100) throw Error("groups nest too deeply");
    groups_.push_back({out_.pattern.size(), caseless_});
    out_.pattern += '(';
    for (const auto& [spelling, kind] : kGroupKinds) {
      if (!eat(spelling)) continue;
      out_.pattern += spelling;
      out_.needs_backtracking |= kind != RegexTree::kChoice;
      caseless_ |= spelling == "?i:";
      return tree_.open(kind);
    }
    tree_.open(RegexTree::kChoice);
    if (eat("?<") || eat("?P<")) take_until('>');
    if (rest_.starts_with('?')) {
      const std::string_view opening = rest_.substr(0, rest_.substr(0, 8).find_first_of(":)") + 1);
      throw Error("the group {} is not supported",
                  quote(fmt::format("({}", opening.empty() ? rest_.substr(0, 2) : opening)));
    }
  }

  void close_group() {
    if (groups_.empty()) throw Error("a ')' has no group");
    out_.pattern += ')';
    tree_.close();
    atom_start_ = groups_.back().start;
    caseless_ = groups_.back().caseless_outside;
    const uint64_t repeats = groups_.back().repeats;
    groups_.pop_back();
    set_repeats(repeats);
  }

  bool quantifier() {
    std::string text(1, rest_[0]);
    const bool counted = rest_[0] == '{';
    if (counted) {
      const size_t end = rest_.find_first_not_of("0123456789,", 1);
      if (end == std::string_view::npos || end == 1 || rest_[end] != '}') return false;
      if (!rust_ && rest_.starts_with("{,}")) return false;
      text = replace_all(rest_.substr(0, end + 1), "{,", "{0,");
      rest_.remove_prefix(end + 1);
      set_repeats(atom_repeats_ * highest_count(text));
    } else if (!eat("*") && !eat("+") && !eat("?")) {
      return false;
    }
    out_.pattern += text;
    // Oniguruma reads a{2}? and a{1,2}+ as a repeat of a repeat, not as lazy and possessive.
    const bool exact = counted && text.find(',') == std::string::npos;
    if (!rust_ && counted && (rest_.starts_with('+') || (exact && rest_.starts_with('?')))) {
      wrap_atom("(?:");
      repeat(text, false);
    } else if (eat("?")) {
      if (!exact) out_.pattern += '?';
      repeat(text, !exact);
    } else if (eat("+")) {
      wrap_atom("(?>");
      out_.needs_backtracking = true;
      repeat(text, false);
      tree_.make_atomic();
    } else {
      repeat(text, false);
    }
    return true;
  }

  void repeat(std::string_view quantifier, bool is_lazy) {
    if (quantifier == "*") return tree_.repeat({0, RegexTree::kUnbounded, is_lazy});
    if (quantifier == "+") return tree_.repeat({1, RegexTree::kUnbounded, is_lazy});
    if (quantifier == "?") return tree_.repeat({0, 1, is_lazy});
    const std::string_view counts = quantifier.substr(1, quantifier.size() - 2);
    const size_t comma = counts.find(',');
    const std::string_view upper = comma == counts.npos ? counts : counts.substr(comma + 1);
    const auto least = parse_integer<uint32_t>(counts.substr(0, comma));
    const auto most = upper.empty() ? RegexTree::kUnbounded : parse_integer<uint32_t>(upper);
    if (!least || !most) return tree_.give_up();
    tree_.repeat({*least, *most, is_lazy});
  }

  void leave_to_oniguruma() {
    out_.needs_backtracking = true;
    tree_.give_up();
  }

  /// Of {2}, {2,} or {2,5}. At least 1, and no more than just past the limit.
  static uint64_t highest_count(std::string_view counted) {
    counted = counted.substr(1, counted.find_last_not_of(",}"));
    const auto count = parse_integer<uint64_t>(counted.substr(counted.rfind(',') + 1));
    return std::clamp<uint64_t>(count.value_or(UINT64_MAX), 1, kMostRepeats + 1);
  }

  void set_repeats(uint64_t repeats) {
    if (repeats > kMostRepeats)
      throw Error("its counted repeats multiply to more than the limit of {}", kMostRepeats);
    atom_repeats_ = repeats;
    if (!groups_.empty()) groups_.back().repeats = std::max(groups_.back().repeats, repeats);
  }

  void wrap_atom(std::string_view opening) { out_.pattern.insert(atom_start_, opening) += ')'; }

  bool assertion() {
    const std::string_view before = rest_;
    if (eat("\\A") || (rust_ && eat("^"))) {
      out_.pattern += "\\A";
      tree_.add(RegexTree::look(RegexTree::kNotBehind, unicode::complement({})));
    } else if (eat("\\z") || (rust_ && eat("$"))) {
      out_.pattern += "\\z";
      tree_.add(RegexTree::look(RegexTree::kNotAhead, unicode::complement({})));
    } else if (eat("$")) {
      out_.pattern += "(?m:$)";
      tree_.add(RegexTree::look(RegexTree::kNotAhead, unicode::complement({{'\n', '\n'}})));
    } else if (eat("\\b") || eat("\\B")) {
      const std::string word = spell(word_class(false));
      out_.pattern += before[1] == 'b' ? fmt::format("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word)
                                       : fmt::format("(?:(?<={0})(?={0})|(?<!{0})(?!{0}))", word);
      out_.needs_backtracking = true;
      tree_.add(word_edge(word_class(false), before[1] == 'b'));
    } else if (eat("^") || eat("\\Z") || (!rust_ && eat("\\G"))) {
      out_.pattern += before.substr(0, before.size() - rest_.size());
      leave_to_oniguruma();
    } else if (eat("\\1") || eat("\\2") || eat("\\3")) {
      atom_start_ = out_.pattern.size();
      out_.pattern += fmt::format("(?{}:{})", caseless_ ? "i" : "", before.substr(0, 2));
      leave_to_oniguruma();
    } else {
      return false;
    }
    contextual_ = true;
    return true;
  }

  void atom(const Atom& atom) {
    atom_start_ = out_.pattern.size();
    atom_repeats_ = 1;
    const bool needs_folding = caseless_ && atom.kind == Atom::kLiteral;
    const Ranges set = needs_folding ? unicode::in_any_case(atom.set) : atom.set;
    alphabet_ = unicode::unite(std::move(alphabet_), set);
    tree_.add(RegexTree::character(set));
    if (!caseless_) {
      out_.pattern += spell(set);
    } else if (!rust_ && may_fold_with_others(atom.kind, set)) {
      out_.pattern += spell(atom.set);
      watch_for_long_folds(set);
    } else {
      out_.pattern += fmt::format("(?-i:{})", spell(set));
      previous_letter_ = 0;
    }
  }

  /// Only Oniguruma folds one character to several. For that, it must do the folding itself.
  static bool may_fold_with_others(Atom::Kind kind, const Ranges& set) {
    if (kind == Atom::kLiteral) return set[0].first < 0x80 || has_long_fold(set);
    return kind == Atom::kBrackets && has_long_fold(set);
  }

  /// Within ASCII they are ss for U+00DF, and the like of fi for U+FB01.
  void watch_for_long_folds(const Ranges& set) {
    const char32_t letter = set[0].first | 0x20;
    const bool is_ligature =
        (previous_letter_ == 's' && (letter == 's' || letter == 't')) ||
        (previous_letter_ == 'f' && (letter == 'f' || letter == 'i' || letter == 'l'));
    if (is_ligature || has_long_fold(set)) leave_to_oniguruma();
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

  Translation out_;
  RegexTreeBuilder tree_;
  Ranges alphabet_;
  std::vector<Group> groups_;
  size_t atom_start_ = 0;  // Where in the output the thing that a quantifier repeats begins.
  uint64_t atom_repeats_ = 1;
  char32_t previous_letter_ = 0;
  bool contextual_ = false;
};

}  // namespace

Translation translate(const spec::Pattern& pattern) { return Translator(pattern).run(); }

}  // namespace tokmill
