// The known patterns, a character at a time. Each function follows its regex's alternatives.

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/pretokenize/char_class.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

namespace tokmill {
namespace {

using ClassSet = unsigned;
constexpr ClassSet set_of(CharClass type) { return 1U << type; }

constexpr ClassSet kLetters = set_of(kUpper) | set_of(kLower) | set_of(kCaseless);
constexpr ClassSet kMarks = set_of(kMark);
constexpr ClassSet kNumbers = set_of(kNumber);
constexpr ClassSet kSymbols = set_of(kSymbol);
constexpr ClassSet kNewlines = set_of(kNewline);
constexpr ClassSet kSpaces = kNewlines | set_of(kBlank);
constexpr ClassSet kNonWords = kSymbols | kMarks | set_of(kOther);  // [^\s\p{L}\p{N}]
constexpr ClassSet kPrefixes = kNonWords | set_of(kBlank);          // [^\r\n\p{L}\p{N}]

using At = const char*;

class Scanner {
 public:
  Scanner(PatternTraits traits, At end) : traits_(traits), end_(end) {}

  At piece_end(At at) {
    switch (traits_.family) {
      case PatternTraits::kByClass: return by_class(at);
      case PatternTraits::kWithPrefix: return with_prefix(at);
      case PatternTraits::kByCase: return by_case(at);
      case PatternTraits::kDeepSeek: break;
    }
    return deepseek(at);
  }

 private:
  /// The class at `at`, or none where the text, or DeepSeek's current stretch of it, ends.
  ClassSet class_at(At at) const {
    if (at >= end_) return 0;
    const char32_t c = utf8::decode(at).code;
    if (in_stretch_ && (classes_[c] == kNumber || is_han_or_kana(c) != han_stretch_)) return 0;
    return set_of(classes_[c]);
  }
  bool is(At at, ClassSet set) const { return (class_at(at) & set) != 0; }
  static At after(At at) { return at + utf8::decode(at).size; }

  At skip(At at, ClassSet set) const {
    while (is(at, set)) at = after(at);
    return at;
  }
  At skip_bytes(At at, std::string_view bytes) const {
    while (at < end_ && bytes.find(*at) != std::string_view::npos) ++at;
    return at;
  }
  size_t contraction(At at, bool any_case) const {
    return traits_.contractions && at < end_ && *at == '\'' ? contraction_size(at, end_, any_case)
                                                            : 0;
  }

  At digits(At at) const {
    for (unsigned i = 0; i < traits_.digit_group && is(at, kNumbers); ++i) at = after(at);
    return at;
  }

  /// \s*[\r\n]+|\s+(?!\S)|\s+, the first only `through_newline`.
  At whitespace(At at, bool through_newline) const {
    At end = at;
    At last = at;
    At after_newline = nullptr;
    // What a kernel leaves to this scanner is mostly a long run of spaces.
    constexpr std::string_view kRun = "        ";
    for (; std::string_view(end, end_).starts_with(kRun); end += kRun.size())
      last = end + kRun.size() - 1;
    for (; is(end, kSpaces); end = after(end)) {
      last = end;
      if (*end == '\r' || *end == '\n') after_newline = end + 1;
    }
    if (end == end_ && traits_.whole_last_whitespace) return end;
    if (through_newline && after_newline != nullptr) return after_newline;
    return class_at(end) != 0 && last > at ? last : end;
  }

  /// ` ?[run]+[tail]*`, or else whitespace.
  At punctuation_or_whitespace(At at, ClassSet run, std::string_view tail) const {
    const At body = at + (*at == ' ');
    return is(body, run) ? skip_bytes(skip(body, run), tail) : whitespace(at, true);
  }

  At by_class(At at) const {
    if (const size_t size = contraction(at, false)) return at + size;
    const At body = at + (*at == ' ');
    for (const ClassSet run : {kLetters, kNumbers, kNonWords}) {
      if (is(body, run)) return skip(body, run);
    }
    return whitespace(at, false);
  }

  At with_prefix(At at) const {
    if (const size_t size = contraction(at, true)) return at + size;
    const At body = is(at, kPrefixes) ? after(at) : at;
    if (is(body, kLetters)) return skip(body, kLetters);
    return is(at, kNumbers) ? digits(at) : punctuation_or_whitespace(at, kNonWords, "\r\n");
  }

  /// [upper or either]*[lower or either]+, which gives back capitals until it can end. Null if it
  /// cannot.
  At word_ending_lower(At at) const {
    constexpr ClassSet kEither = set_of(kCaseless) | kMarks;
    At after_either = nullptr;
    for (; is(at, set_of(kUpper) | kEither); at = after(at)) {
      if (is(at, kEither)) after_either = after(at);
    }
    return is(at, set_of(kLower)) ? skip(at, set_of(kLower) | kEither) : after_either;
  }

  At by_case(At at) const {
    const At body = is(at, kPrefixes) ? after(at) : at;
    At end = word_ending_lower(body);
    if (end == nullptr && is(at, kMarks)) end = word_ending_lower(at);
    if (end == nullptr && is(body, set_of(kUpper))) end = skip(body, set_of(kUpper));
    if (end != nullptr) return end + contraction(end, true);
    return is(at, kNumbers) ? digits(at) : punctuation_or_whitespace(at, kNonWords, "\r\n/");
  }

  /// Digits, then Han and kana, were split off first. The last pattern sees one stretch at a time.
  At deepseek(At at) {
    if (is(at, kNumbers)) return digits(at);
    in_stretch_ = true;
    han_stretch_ = is_han_or_kana(utf8::decode(at).code);
    constexpr ClassSet kWord = kLetters | kMarks;
    const auto is_ascii = [&](At p, ClassSet set) { return is(p, set) && (*p & 0x80) == 0; };
    if (is_ascii(at, kSymbols) && is_ascii(at + 1, kLetters)) {
      for (++at; is_ascii(at, kLetters);) ++at;
      return at;
    }
    const At body = is(at, set_of(kBlank) | set_of(kOther)) ? after(at) : at;
    if (is(body, kWord)) return skip(body, kWord);
    if (!is(at, set_of(kOther)))
      return punctuation_or_whitespace(at, kSymbols, han_stretch_ ? "" : "\r\n");
    // No alternative takes a control, so a run of them is left over, less one that leads a word.
    const At end = skip(at, set_of(kOther));
    return is(end, kWord) ? at + utf8::previous({at, end}, size_t(end - at)) : end;
  }

  const CharClass* classes_ = char_classes();
  PatternTraits traits_;
  At end_;
  bool in_stretch_ = false;
  bool han_stretch_ = false;
};

}  // namespace

uint32_t scan_one(KnownPattern pattern, const char* text, uint32_t size, uint32_t from) {
  return uint32_t(Scanner(traits_of(pattern), text + size).piece_end(text + from) - text);
}

bool always_splits(char32_t left, char32_t right) {
  const ClassSet before = set_of(char_classes()[left]);
  const ClassSet next = set_of(char_classes()[right]);
  // What follows whitespace decides how the whitespace splits, so it cannot end a side.
  if ((before & kSpaces) != 0) return false;
  if (next == set_of(kBlank)) return true;
  if (before == kNumbers) return next != kNumbers;
  if ((before & kLetters) != 0)
    return (next & (kNumbers | kSymbols | kNewlines)) != 0 && right != '\'';
  return false;
}

}  // namespace tokmill
