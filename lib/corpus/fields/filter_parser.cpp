#include <re2/re2.h>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/fields/filter.hpp"

namespace tokmill {

/// By recursive descent:
///
///     any        = all {"or" all}
///     all        = negation {"and" negation}
///     negation   = "not" negation | "(" any ")" | comparison
///     comparison = operand [SIGN operand | ["!"] "~" STRING | ["not"] "in" (list | FIELD)]
///     list       = "[" [operand {"," operand} [","]] "]"
class Filter::Parser {
 public:
  explicit Parser(Filter& filter) : filter_(filter), text_(filter.expression_) {}

  Node parse() {
    if (const size_t bad = utf8::find_invalid(text_); bad != text_.npos)
      fail_at(bad, "this is not UTF-8");
    Node root = parse_any();
    if (peek() == '&' || peek() == '|') fail(R"(write "and" or "or")");
    if (at_ < text_.size())
      fail(peek() == ')' ? "no bracket is open" : R"(expected a comparison, "and" or "or")");
    return root;
  }

 private:
  using Type = FieldValue::Type;

  static constexpr size_t kDeepest = 100;

  static bool is_in_word(char c) {
    return std::isalnum(uint8_t(c)) != 0 || uint8_t(c) > 0x7F ||
           std::string_view("_.-+").find(c) != std::string_view::npos;
  }
  static Node negated(Node node) {
    Node outer{Test::kNot};
    outer.children.push_back(std::move(node));
    return outer;
  }

  [[noreturn]] void fail_at(size_t at, std::string_view cause) const {
    constexpr size_t kShown = 60;
    const size_t first = at > kShown ? utf8::previous(text_, at - kShown + 1) : 0;
    const std::string before = one_line(text_.substr(first, at - first));
    const std::string after = one_line(text_.substr(at, kShown));
    throw PointedError(fmt::format("{}, at column {}", cause, utf8::count(text_.substr(0, at)) + 1),
                       before + after, utf8::count(before));
  }
  [[noreturn]] void fail(std::string_view cause) const { fail_at(at_, cause); }

  /// Moves past any blanks. NUL at the end.
  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool take(std::string_view sign) {
    peek();
    const bool is_there = text_.substr(at_).starts_with(sign);
    at_ += is_there ? sign.size() : 0;
    return is_there;
  }
  std::string_view peek_word() {
    peek();
    size_t end = at_;
    while (end < text_.size() && is_in_word(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }
  bool take_word(std::string_view word) {
    const bool is_there = ascii_lower(peek_word()) == word;
    at_ += is_there ? word.size() : 0;
    return is_there;
  }

  Node parse_any() {
    Node node{Test::kAny};
    do {
      node.children.push_back(parse_all());
    } while (take_word("or"));
    return node;
  }

  Node parse_all() {
    Node node{Test::kAll};
    do {
      node.children.push_back(parse_negation());
    } while (take_word("and"));
    return node;
  }

  Node parse_negation() {
    if (depth_ == kDeepest) fail(fmt::format("it nests more than {} deep", kDeepest));
    ++depth_;
    Node node;
    if (take_word("not")) {
      node = negated(parse_negation());
    } else if (take("(")) {
      node = parse_any();
      if (!take(")")) fail("expected a closing bracket");
    } else {
      node = parse_comparison();
    }
    --depth_;
    return node;
  }

  Node parse_comparison() {
    constexpr std::pair<std::string_view, Test> kOrders[] = {
        {"<=", Test::kAtMost}, {">=", Test::kAtLeast}, {"<", Test::kLess}, {">", Test::kMore}};
    peek();
    const size_t start = at_;
    const Operand left = parse_operand();
    const auto complete = [&](Test test) {
      Node node{.test = test, .left = left, .right = parse_operand()};
      check(node, start);
      return node;
    };
    if (take("==")) return complete(Test::kEqual);
    if (take("!=")) return negated(complete(Test::kEqual));
    for (const auto& [sign, test] : kOrders) {
      if (take(sign)) return complete(test);
    }
    if (peek() == '=') fail("write == to compare");
    const bool is_negated = take_word("not");
    if (take_word("in")) {
      Node node = take("[") ? parse_list(left) : complete(Test::kWithin);
      return is_negated ? negated(std::move(node)) : node;
    }
    if (is_negated) fail("expected in");
    if (left.field == Operand::kConstant) fail("expected a comparison with a field");
    if (take("~")) return parse_pattern(left);
    if (take("!~")) return negated(parse_pattern(left));
    return {.test = Test::kIsTrue, .left = left};
  }

  /// Refuses what no record could make sense of.
  void check(const Node& node, size_t start) const {
    const bool is_right_constant = node.right.field == Operand::kConstant;
    if (node.test == Test::kWithin && is_right_constant)
      fail_at(start, "after in comes a list in square brackets, or a field");
    if (node.left.field == Operand::kConstant && is_right_constant)
      fail_at(start, "this compares no field; a field's name takes no quotes, or `backticks`");
    if (node.test == Test::kEqual || node.test == Test::kWithin) return;
    for (const Operand& operand : {node.left, node.right}) {
      const Type type = operand.constant.type;
      if (operand.field == Operand::kConstant && type != Type::kNumber && type != Type::kString)
        fail_at(start, "only numbers and strings have an order");
    }
  }

  /// From just past its opening bracket.
  Node parse_list(const Operand& left) {
    Node node{Test::kAny};
    while (!take("]")) {
      node.children.push_back({.test = Test::kEqual, .left = left, .right = parse_operand()});
      if (!take(",") && peek() != ']') fail("expected a comma, or the ] that ends the list");
    }
    return node;
  }

  Node parse_pattern(const Operand& left) {
    if (peek() != '"' && peek() != '\'') fail("expected a pattern in quotes");
    const size_t start = at_;
    const auto& pattern =
        filter_.patterns_.emplace_back(std::make_unique<RE2>(parse_quoted(true), RE2::Quiet));
    if (!pattern->ok()) fail_at(start, "RE2 refuses the pattern: " + one_line(pattern->error()));
    return {.test = Test::kMatches, .left = left, .pattern = pattern.get()};
  }

  Operand parse_operand() {
    if (peek() == '`') return field_named(parse_quoted(false));
    if (peek() == '"' || peek() == '\'')
      return {.constant = {Type::kString, 0, filter_.strings_.emplace_back(parse_quoted(false))}};
    if (take_word("null")) return {};
    if (take_word("true")) return {.constant = {Type::kBoolean, 1}};
    if (take_word("false")) return {.constant = {Type::kBoolean, 0}};
    const std::string_view word = peek_word();
    if (word.empty() || word == "and" || word == "or" || word == "not" || word == "in")
      fail("expected a field, a number, a string in quotes, true, false or null");
    if (word.find_first_of("0123456789+-.") != 0) {
      at_ += word.size();
      return field_named(std::string(word));
    }
    const FieldValue number = FieldValue{Type::kString, 0, word, true}.read_as(Type::kNumber);
    if (number.type != Type::kNumber) fail("this is no number; a field so named needs `backticks`");
    at_ += word.size();
    return {.constant = number};
  }

  /// In a pattern, all escapes but that of the quote are left to RE2.
  std::string parse_quoted(bool is_pattern) {
    constexpr std::string_view kLetters = "\\\"'`/ntr";
    constexpr std::string_view kMeanings = "\\\"'`/\n\t\r";
    const size_t start = at_;
    const char mark = text_[start];
    std::string contents;
    for (++at_; at_ < text_.size() && text_[at_] != mark; ++at_) {
      if (text_[at_] != '\\' || at_ + 1 == text_.size()) {
        contents += text_[at_];
        continue;
      }
      ++at_;
      if (is_pattern && text_[at_] != mark) {
        contents += text_.substr(at_ - 1, 2);
        continue;
      }
      const size_t known = kLetters.find(text_[at_]);
      if (known == kLetters.npos) fail_at(at_ - 1, R"(unknown escape; a backslash is \\)");
      contents += kMeanings[known];
    }
    if (at_ == text_.size()) fail_at(start, "this quote is not closed");
    ++at_;
    return contents;
  }

  Operand field_named(const std::string& name) {
    std::vector<std::string>& fields = filter_.fields_;
    const auto number = size_t(std::ranges::find(fields, name) - fields.begin());
    if (number == fields.size()) fields.push_back(name);
    return {number};
  }

  Filter& filter_;
  std::string_view text_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

Filter::Filter(std::string_view expression) : expression_(expression) {
  root_ = Parser(*this).parse();
}

}  // namespace tokmill
