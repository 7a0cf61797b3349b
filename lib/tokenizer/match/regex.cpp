#include "lib/tokenizer/match/regex.hpp"

#include <oniguruma.h>
#include <re2/re2.h>

#include <mutex>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/translate.hpp"

namespace tokmill {
namespace {

class Re2Matcher final : public Matcher {
 public:
  explicit Re2Matcher(const Translation& translation) : regex_(translation.pattern, options()) {
    // A pattern that matches nothing matches between any two characters, so all are involved.
    if (translation.alphabet && ok() && match("", 0, RE2::UNANCHORED) == kNoMatch) {
      alphabet_.emplace(*translation.alphabet);
    }
  }

  bool ok() const { return regex_.ok(); }

  Span match(std::string_view text, uint32_t from, RE2::Anchor anchor) const {
    re2::StringPiece found;
    if (!regex_.Match({text.data(), text.size()}, from, text.size(), anchor, &found, 1)) {
      return kNoMatch;
    }
    const auto begin = uint32_t(found.data() - text.data());
    return Span{begin, begin + uint32_t(found.size())};
  }

  Span find(std::string_view text, uint32_t from) const override {
    // Split patterns mostly match at once, and an anchored search needs no backward pass.
    const Span here = match(text, from, RE2::ANCHOR_START);
    return here != kNoMatch ? here : match(text, from, RE2::UNANCHORED);
  }

  bool may_involve(char32_t c) const override { return !alphabet_ || alphabet_->contains(c); }
  Engine engine() const override { return Engine::kRe2; }

 private:
  static RE2::Options options() {
    RE2::Options options;
    options.set_log_errors(false);
    options.set_never_capture(true);
    options.set_max_mem(int64_t{64} << 20);
    return options;
  }

  RE2 regex_;
  std::optional<unicode::Set> alphabet_;
};

/// `HEAD|\s+(?!\S)|\s+`, the one look-ahead that split patterns commonly have, without it: where
/// HEAD fails, a run of whitespace matches, less its last character if other text follows.
class WhitespaceTailMatcher final : public Matcher {
 public:
  WhitespaceTailMatcher(std::unique_ptr<Re2Matcher> head, std::unique_ptr<Re2Matcher> with_space)
      : head_(std::move(head)), with_space_(std::move(with_space)) {}

  Span find(std::string_view text, uint32_t from) const override {
    const Span found = with_space_->find(text, from);
    if (found == kNoMatch || found.size() == 0) return found;
    const auto is_space = [&](uint32_t at) {
      return unicode::whitespace().contains(utf8::decode(&text[at]).code);
    };
    Span run = found;
    const bool one_space = is_space(run.begin) && run.size() == utf8::decode(&text[run.begin]).size;
    if (!one_space || head_->match(text, run.begin, RE2::ANCHOR_START) != kNoMatch) return found;
    while (run.end < text.size() && is_space(run.end)) run.end += utf8::decode(&text[run.end]).size;
    if (run.end < text.size() && run.end > found.end)
      run.end = uint32_t(utf8::previous(text, run.end));
    return run;
  }

  Engine engine() const override { return Engine::kRe2; }

 private:
  std::unique_ptr<Re2Matcher> head_;
  std::unique_ptr<Re2Matcher> with_space_;  // HEAD|\s
};

class OnigurumaMatcher final : public Matcher {
 public:
  explicit OnigurumaMatcher(const std::string& pattern) {
    static std::once_flag initialized;
    std::call_once(initialized, [] {
      OnigEncoding encoding = ONIG_ENCODING_UTF8;
      onig_initialize(&encoding, 1);
    });
    const auto* begin = reinterpret_cast<const OnigUChar*>(pattern.data());
    OnigRegex regex = nullptr;
    OnigErrorInfo info{};
    const int status = onig_new(&regex, begin, begin + pattern.size(), ONIG_OPTION_NONE,
                                ONIG_ENCODING_UTF8, ONIG_SYNTAX_DEFAULT, &info);
    if (status != ONIG_NORMAL) throw Error("{}", describe(status, info));
    regex_.reset(regex);
  }

  Span find(std::string_view text, uint32_t from) const override {
    if (text.size() > INT32_MAX) throw Error("a text of 2 GiB or more is too long for this regex");
    const auto* begin = reinterpret_cast<const OnigUChar*>(text.data());
    const auto* end = begin + text.size();
    OnigRegion region{};
    const int status =
        onig_search(regex_.get(), begin, end, begin + from, end, &region, ONIG_OPTION_NONE);
    const Span found = status < 0 ? Span{} : Span{uint32_t(region.beg[0]), uint32_t(region.end[0])};
    onig_region_free(&region, 0);
    if (status == ONIG_MISMATCH) return kNoMatch;
    if (status < 0) throw Error("the tokenizer's regex failed: {}", describe(status, {}));
    return found;
  }

  Engine engine() const override { return Engine::kOniguruma; }

 private:
  static std::string describe(int status, OnigErrorInfo info) {
    OnigUChar message[ONIG_MAX_ERROR_MESSAGE_LEN];
    return {message, message + onig_error_code_to_str(message, status, &info)};
  }

  std::unique_ptr<OnigRegexType, decltype(&onig_free)> regex_{nullptr, onig_free};
};

/// Null if RE2 cannot run the pattern.
std::unique_ptr<Re2Matcher> try_re2(const spec::Pattern& pattern) {
  const Translation translation = translate(pattern);
  if (translation.needs_backtracking) return nullptr;
  auto matcher = std::make_unique<Re2Matcher>(translation);
  return matcher->ok() ? std::move(matcher) : nullptr;
}

}  // namespace

std::unique_ptr<Matcher> compile_regex(const spec::Pattern& pattern) {
  if (auto whole = try_re2(pattern)) return whole;
  for (const std::string_view tail : {R"(|\s+(?!\S)|\s+)", R"(|\s+(?!\S)|\s)"}) {
    if (!pattern.text.ends_with(tail)) continue;
    const std::string head = pattern.text.substr(0, pattern.text.size() - tail.size());
    auto alone = try_re2({pattern.syntax, head});
    auto with_space = try_re2({pattern.syntax, head + "|\\s"});
    if (!alone || !with_space) break;
    return std::make_unique<WhitespaceTailMatcher>(std::move(alone), std::move(with_space));
  }
  return compile_backtracking_regex(pattern);
}

std::unique_ptr<Matcher> compile_backtracking_regex(const spec::Pattern& pattern) {
  return std::make_unique<OnigurumaMatcher>(translate(pattern).pattern);
}

}  // namespace tokmill
