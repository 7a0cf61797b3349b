#include "lib/tokenizer/chat/jinja/lexer.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::jinja {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_in_name(char c) { return c == '_' || std::isalnum(uint8_t(c)) != 0; }

class Lexer {
 public:
  explicit Lexer(std::string_view source)
      : source_(replace_all(replace_all(source, "\r\n", "\n"), "\r", "\n")) {
    if (source_.ends_with('\n')) source_.pop_back();
    rest_ = source_;
  }

  std::vector<Token> run() && {
    while (!rest_.empty()) {
      size_t at = rest_.find('{');
      while (at != rest_.npos && rest_.substr(at + 1, 1).find_first_of("{%#") != 0)
        at = rest_.find('{', at + 1);
      read_text(std::min(at, rest_.size()));
      if (!rest_.empty()) read_markup();
    }
    add(Token::Type::kEnd, "");
    return std::move(tokens_);
  }

 private:
  void advance(size_t size) {
    line_ += uint32_t(std::ranges::count(rest_.substr(0, size), '\n'));
    rest_.remove_prefix(size);
  }
  bool skip(std::string_view expected) {
    const bool is_there = rest_.starts_with(expected);
    if (is_there) advance(expected.size());
    return is_there;
  }
  void skip_spaces() { advance(rest_.size() - python::lstrip(rest_).size()); }
  void add(Token::Type type, std::string_view text) {
    tokens_.push_back({type, std::string(text), line_});
  }
  [[noreturn]] void fail(std::string_view cause) const { throw Error("line {}: {}", line_, cause); }

  /// Up to an opening brace, or the end.
  void read_text(size_t size) {
    std::string_view text = rest_.substr(0, size);
    const std::string_view opener = rest_.substr(size, 3);
    const std::string_view sign = opener.substr(std::min<size_t>(2, opener.size()));
    const size_t line_start = text.rfind('\n') + 1;
    const bool starts_line =
        line_start > 0 || text.data() == source_.data() || text.data()[-1] == '\n';
    if (sign == "-") {
      text = python::rstrip(text);
    } else if (sign != "+" && !opener.empty() && !opener.starts_with("{{") && starts_line &&
               python::lstrip(text.substr(line_start)).empty()) {
      text = text.substr(0, line_start);
    }
    if (!text.empty()) add(Token::Type::kText, text);
    advance(size);
  }

  /// Skips %} or #} with its sign, and the whitespace that goes with it.
  bool skip_block_end(const std::string& closer) {
    if (skip("+" + closer)) return true;
    const bool strips = skip("-" + closer);
    if (!strips && !skip(closer)) return false;
    strips ? skip_spaces() : void(skip("\n"));
    return true;
  }

  bool skip_value_end() {
    if (!skip("-}}")) return skip("}}");
    skip_spaces();
    return true;
  }

  /// Where what follows the name begins, if the text starts with the tag `name`. Otherwise 0.
  static size_t match_tag(std::string_view text, std::string_view name) {
    std::string_view rest = text.substr(2);
    if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
    rest = python::lstrip(rest);
    if (!rest.starts_with(name)) return 0;
    rest = python::lstrip(rest.substr(name.size()));
    const bool ends = rest.starts_with("%}") || rest.starts_with("-%}") || rest.starts_with("+%}");
    return ends ? text.size() - rest.size() : 0;
  }

  void read_markup() {
    const char kind = rest_[1];
    if (kind == '%' && match_tag(rest_, "raw") > 0) return read_raw();
    advance(2);
    if (!skip("-")) skip("+");
    if (kind == '#') return skip_comment();
    add(kind == '{' ? Token::Type::kOpenValue : Token::Type::kOpenTag, "");
    brackets_ = 0;
    while (brackets_ > 0 || !(kind == '{' ? skip_value_end() : skip_block_end("%}"))) read_token();
    add(Token::Type::kClose, "");
  }

  void skip_comment() {
    const size_t end = rest_.find("#}");
    if (end == rest_.npos) fail("a comment is not closed");
    const bool has_sign = end > 0 && (rest_[end - 1] == '-' || rest_[end - 1] == '+');
    advance(end - has_sign);
    skip_block_end("#}");
  }

  void read_raw() {
    advance(match_tag(rest_, "raw"));
    if (!skip("%}")) skip_block_end("%}");  // Here the line feed after a plain end stays.
    size_t at = rest_.find("{%");
    while (at != rest_.npos && match_tag(rest_.substr(at), "endraw") == 0)
      at = rest_.find("{%", at + 1);
    if (at == rest_.npos) fail("raw is not closed");
    read_text(at);
    advance(match_tag(rest_, "endraw"));
    skip_block_end("%}");
  }

  void read_token() {
    if (rest_.empty()) fail("a tag is not closed");
    if (python::is_space(utf8::first(rest_))) return skip_spaces();
    if (kDigits.find(rest_[0]) != kDigits.npos) return read_number();
    if (rest_[0] == '"' || rest_[0] == '\'') return read_string();
    const auto size = size_t(std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
    if (size == 0) return read_symbol();
    add(Token::Type::kName, rest_.substr(0, size));
    advance(size);
  }

  void read_symbol() {
    constexpr std::string_view kPairs[] = {"//", "**", "==", "!=", "<=", ">="};
    const bool is_pair = std::ranges::count(kPairs, rest_.substr(0, 2)) > 0;
    const std::string_view symbol = rest_.substr(0, is_pair ? 2 : utf8::decode(rest_.data()).size);
    if (!is_pair && symbol.find_first_of("+-*/%~<>=.:|,()[]{}") != 0)
      fail(fmt::format("{} is unexpected", quote(symbol)));
    if (symbol.find_first_of("([{") == 0) ++brackets_;
    if (symbol.find_first_of(")]}") == 0) --brackets_;
    add(Token::Type::kSymbol, symbol);
    advance(symbol.size());
  }

  /// Where the digits that start at `at` end. Single underscores may stand between them.
  size_t end_of_digits(size_t at) const {
    const auto is_digit = [&](size_t i) {
      return rest_.substr(std::min(i, rest_.size()), 1).find_first_of(kDigits) == 0;
    };
    while (is_digit(at)) at += rest_.substr(at + 1, 1) == "_" && is_digit(at + 2) ? 2 : 1;
    return at;
  }

  void read_number() {
    const size_t whole = end_of_digits(0);
    size_t end = whole;
    const auto extend_by = [&](std::string_view lead) {
      const size_t digits = end + lead.size();
      if (ascii_lower(rest_.substr(end, lead.size())) != lead || end_of_digits(digits) == digits)
        return false;
      end = end_of_digits(digits);
      return true;
    };
    const bool is_attribute = rest_.data()[-1] == '.';  // As in pair.0.1
    if (!is_attribute) {
      extend_by(".");
      if (!extend_by("e") && !extend_by("e+")) extend_by("e-");
    }
    add(end > whole ? Token::Type::kReal : Token::Type::kInteger,
        replace_all(rest_.substr(0, end), "_", ""));
    advance(end);
  }

  void read_string() {
    const char mark = rest_[0];
    advance(1);
    std::string text;
    while (!skip({&mark, 1})) {
      if (rest_.size() < 2) fail("a string is not closed");
      const char byte = rest_[0];
      advance(1);
      text += byte == '\\' ? read_escape() : std::string(1, byte);
    }
    add(Token::Type::kString, text);
  }

  /// From after the backslash, as Python's codec "unicode-escape" does.
  std::string read_escape() {
    const auto [code, size] = utf8::decode(rest_.data());
    const size_t octal = std::min(rest_.substr(0, 3).find_first_not_of("01234567"), size_t{3});
    if (octal > 0) return read_code(octal, 8);
    advance(size);
    if (code == '\n') return "";
    if (code == 'x' || code == 'u' || code == 'U')
      return read_code(code == 'x' ? 2 : code == 'u' ? 4 : 8, 16);
    if (code == 'N') fail("the escape \\N is not supported");
    if (code >= 0x80) return spell_escape(code);
    const size_t letter = std::string_view("\\'\"abfnrtv").find(char(code));
    if (letter == std::string_view::npos) return {'\\', char(code)};
    return {"\\'\"\a\b\f\n\r\t\v"[letter]};
  }

  std::string read_code(size_t digits, int base) {
    const auto code = parse_integer<uint32_t>(rest_.substr(0, digits), base);
    if (rest_.size() < digits || !code || *code >= utf8::kCodePoints || *code >> 11 == 0xD800 >> 11)
      fail("an escape in a string spells no character");
    advance(digits);
    return std::string(utf8::Encoded(*code).view());
  }

  std::string source_;
  std::string_view rest_;
  uint32_t line_ = 1;
  int brackets_ = 0;  // That are open in this tag. Within them, }} is two of them.
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> split_tokens(std::string_view source) { return Lexer(source).run(); }

}  // namespace tokmill::jinja
