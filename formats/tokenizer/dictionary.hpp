#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tokmill {

/// fairseq's dict.txt: a word and its count on each line. An entry's index is its id, and the
/// special symbols, which the file leaves out, come first.
struct Dictionary {
  static constexpr uint32_t kPad = 1;
  static constexpr uint32_t kEos = 2;
  static constexpr uint32_t kUnknown = 3;
  /// Starts the words that only pad it to a round size.
  static constexpr std::string_view kPadding = "madeupword";

  struct Entry {
    std::string word;
    int64_t count;
  };

  /// One line of a file.
  struct Line {
    std::string_view word;
    int64_t count;
    bool overwrites = false;  ///< It is marked as one that may repeat a word.

    /// Of valid UTF-8. Nothing if it is no word, space and count.
    static std::optional<Line> parse(std::string_view text);
    void append_to(std::string& text) const;
  };

  /// <s>, <pad>, </s> and <unk>, then the task's own.
  explicit Dictionary(std::span<const std::string_view> task_symbols);

  /// Adds the entries of a file. Throws an Error that names the line at fault.
  void add_file(std::string_view text);
  /// Adds to a word's count, and adds the word if it is new. It takes linear time.
  void add(std::string_view word, int64_t count);

  bool is_special(std::string_view word) const;
  std::string dump() const;

  std::vector<Entry> entries;  ///< Of a word that is there twice, the later entry counts.
  size_t special_symbols;
  bool has_overwrites = false;  ///< A line of its file had the mark, which dump() leaves out.
};

/// Whether a file starts as a dictionary does, and not as a tiktoken file, whose numbers rise.
bool looks_like_dictionary(std::string_view file);

}  // namespace tokmill
