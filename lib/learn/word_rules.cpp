#include "lib/learn/word_rules.hpp"

#include <re2/re2.h>

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "lib/unicode/lowercase.hpp"

namespace tokmill {

WordRules::WordRules(bool lowercases, std::vector<Rule> rules) : lowercases_(lowercases) {
  for (Rule& rule : rules) {
    auto regex = std::make_unique<RE2>(rule.pattern, RE2::Quiet);
    if (!regex->ok())
      throw UsageError("{} is no pattern that RE2 takes: {}", quote(rule.pattern), regex->error());
    if (rule.replacement && (utf8::find_invalid(*rule.replacement) != std::string::npos ||
                             !python::is_word(*rule.replacement)))
      throw UsageError("the replacement {} is not one word", quote(*rule.replacement));
    const bool is_anchored = rule.pattern.starts_with('^') || rule.pattern.starts_with("(?i)^") ||
                             (rule.pattern.ends_with('$') && !rule.pattern.ends_with("\\$"));
    rules_.push_back({std::move(rule), std::move(regex), is_anchored});
  }
}

WordRules::~WordRules() = default;

std::optional<std::string_view> WordRules::apply(std::string_view word) {
  if (lowercases_) {
    const bool is_ascii =
        std::all_of(word.begin(), word.end(), [](char c) { return uint8_t(c) < 0x80; });
    word = lower_ = is_ascii ? ascii_lower(word) : unicode::lowercase(word);
  }
  for (Compiled& compiled : rules_) {
    const auto anchor = compiled.is_anchored ? RE2::UNANCHORED : RE2::ANCHOR_BOTH;
    if (!compiled.regex->Match({word.data(), word.size()}, 0, word.size(), anchor, nullptr, 0))
      continue;
    compiled.has_matched = true;
    return compiled.rule.replacement;
  }
  return word;
}

std::vector<std::string> WordRules::idle_patterns() const {
  std::vector<std::string> patterns;
  for (const Compiled& compiled : rules_) {
    if (!compiled.has_matched) patterns.push_back(compiled.rule.pattern);
  }
  return patterns;
}

}  // namespace tokmill
