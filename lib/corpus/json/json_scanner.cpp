#include "lib/corpus/json/json_scanner.hpp"

#include <string>

#include "formats/base/byte_mask.hpp"
#include "formats/base/python_json.hpp"
#include "lib/corpus/json/json_string.hpp"

namespace tokmill {
namespace {

bool is_json_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool ends_json_word(char c) {
  return is_json_blank(c) || c == ',' || c == ':' || c == '"' || (c | 0x20) == '{' ||
         (c | 0x20) == '}';
}

/// Each step returns whether it has succeeded, and otherwise has set the status.
class JsonScanner {
 public:
  JsonScanner(std::string_view text, size_t at) : text_(text), at_(at) {}

  JsonScan scan() {
    bool goes_on = reach_leaf();
    while (goes_on && !closers_.empty()) goes_on = pass_mark();
    return {status_, at_};
  }

 private:
  using Status = JsonScan::Status;

  /// simdjson's limit, for which an empty array or object does not count.
  static constexpr size_t kMostOpen = 1023;

  bool fail(Status status) {
    status_ = at_ < text_.size() ? status : Status::kCutShort;
    return false;
  }

  /// Moves past any blanks, and past the next byte if it is that.
  bool take(char wanted) {
    while (at_ < text_.size() && is_json_blank(text_[at_])) ++at_;
    const bool is_there = at_ < text_.size() && text_[at_] == wanted;
    at_ += is_there ? 1 : 0;
    return is_there;
  }
  bool expect(char wanted) { return take(wanted) || fail(Status::kMalformed); }

  /// Opens arrays and objects until it has passed a value that holds no other.
  bool reach_leaf() {
    while (true) {
      if (take('"')) return pass_string();
      const bool is_object = take('{');
      if (!is_object && !take('[')) return pass_word();
      const char closer = is_object ? '}' : ']';
      if (take(closer)) return true;
      if (closers_.size() == kMostOpen) return fail(Status::kTooDeep);
      closers_ += closer;
      if (is_object && !pass_name()) return false;
    }
  }

  /// After a value comes a closing bracket, or a comma and the next.
  bool pass_mark() {
    if (take(closers_.back())) {
      closers_.pop_back();
      return true;
    }
    return expect(',') && (closers_.back() == ']' || pass_name()) && reach_leaf();
  }

  bool pass_name() { return expect('"') && pass_string() && expect(':'); }

  bool pass_word() {
    const size_t begin = at_;
    while (at_ < text_.size() && !ends_json_word(text_[at_])) ++at_;
    const std::string_view word = text_.substr(begin, at_ - begin);
    return is_json_number(word) || word == "true" || word == "false" || word == "null" ||
           is_python_number(word) || fail(Status::kMalformed);
  }

  /// From just past its opening quote.
  bool pass_string() {
    constexpr size_t kBlock = 64;
    const auto is_special = [](Bytes16 b) { return (b == '"') | (b == '\\') | (b < 0x20); };
    while (at_ < text_.size()) {
      const size_t block = at_;
      const size_t block_end = std::min(block + kBlock, text_.size());
      for (uint64_t bits = byte_mask(&text_[block], is_special); bits != 0; bits &= bits - 1) {
        const size_t special = block + size_t(std::countr_zero(bits));
        if (special >= block_end) break;
        if (special < at_) continue;  // It was part of an escape.
        at_ = special;
        if (text_[at_] == '"') return take('"');
        if (text_[at_] != '\\') return fail(Status::kRawControl);
        if (!pass_escape()) return false;
      }
      at_ = std::max(at_, block_end);
    }
    return fail(Status::kCutShort);
  }

  bool pass_escape() {
    const std::string_view escape = text_.substr(at_, 6);
    if (escape.size() > 1 && kJsonEscapes[uint8_t(escape[1])] != 0) {
      at_ += 2;
    } else if (escaped_unit(escape) <= 0xFFFF) {
      at_ += 6;
    } else {
      return fail(escape.size() < 6 ? Status::kCutShort : Status::kBadEscape);
    }
    return true;
  }

  std::string_view text_;
  size_t at_;
  std::string closers_;  // Of the arrays and objects that are open, the innermost last.
  Status status_ = Status::kValid;
};

}  // namespace

bool is_json_number(std::string_view word) {
  const auto skip = [&](char c, char other) {
    const bool is_there = word.starts_with(c) || word.starts_with(other);
    word.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  const auto skip_digits = [&] {
    size_t count = 0;
    while (count < word.size() && word[count] >= '0' && word[count] <= '9') ++count;
    word.remove_prefix(count);
    return count > 0;
  };
  skip('-', '-');
  if (!skip('0', '0') && !skip_digits()) return false;
  if (skip('.', '.') && !skip_digits()) return false;
  if (!skip('e', 'E')) return word.empty();
  skip('+', '-');
  return skip_digits() && word.empty();
}

JsonScan scan_json_value(std::string_view text, size_t at) { return JsonScanner(text, at).scan(); }

std::optional<std::string_view> JsonChildren::next() {
  while (is_json_blank(parent_[at_]) || parent_[at_] == ',' || parent_[at_] == ':') ++at_;
  if (at_ + 1 == parent_.size()) return std::nullopt;
  const size_t begin = at_;
  at_ = scan_json_value(parent_, begin).end;
  return parent_.substr(begin, at_ - begin);
}

}  // namespace tokmill
