#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace tokmill {

/// What becomes of a word: it may be lowercased, and then the first rule that matches it drops or
/// replaces it. For one thread.
class WordRules {
 public:
  struct Rule {
    /// RE2's syntax. It must match the whole word, unless it has a ^ or $ of its own.
    std::string pattern;
    std::optional<std::string> replacement;
  };

  /// Throws a UsageError for a bad pattern, or a replacement that is not one word.
  WordRules(bool lowercases, std::vector<Rule> rules);
  ~WordRules();

  bool empty() const { return !lowercases_ && rules_.empty(); }

  /// Nothing for a word that is dropped. It is valid until the next call.
  std::optional<std::string_view> apply(std::string_view word);

  /// The patterns that have matched no word so far.
  std::vector<std::string> idle_patterns() const;

 private:
  struct Compiled {
    Rule rule;
    std::unique_ptr<re2::RE2> regex;
    bool is_anchored;
    bool has_matched = false;
  };

  bool lowercases_;
  std::vector<Compiled> rules_;
  std::string lower_;
};

}  // namespace tokmill
