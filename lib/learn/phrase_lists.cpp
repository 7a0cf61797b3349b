#include "lib/learn/phrase_lists.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/io/source.hpp"
#include "lib/io/transcoding.hpp"

namespace tokmill {
namespace {

constexpr size_t kBlock = size_t{64} << 10;

/// Up to about `size` bytes of the file, as UTF-8 without a byte order mark.
std::string read_text(const std::string& path, size_t size) {
  std::unique_ptr<Stream> stream = open_stream(*file_source(File(path)));
  const std::string encoding = declared_encoding(peek(stream, 4), "");
  if (!encoding.empty()) stream = transcode(std::move(stream), encoding);
  Buffer<char> text;
  while (text.size() < size && stream->append_to(text, kBlock) > 0) {
  }
  return std::string(utf8::without_mark(view(text)));
}

bool is_score(std::string_view text) {
  double score = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), score);
  return error == std::errc() && end == text.end();
}

/// Empty if the line holds none.
std::string_view phrase_of(std::string_view line, bool needs_score) {
  line = trim(line);
  const std::string_view phrase = line.substr(0, line.find_first_of(" \t"));
  const std::string_view rest = trim(line.substr(phrase.size()));
  const bool ends_well = rest.empty() ? !needs_score : is_score(rest);
  return ends_well && phrase.find('_') != phrase.npos ? phrase : "";
}

/// Whether someone's list could have the line: a word, or a phrase with a note, and any numbers; or
/// words and then a score.
bool is_entry(std::string_view line) {
  size_t words = 0;
  std::string_view last;
  python::for_each_word(line, [&](std::string_view word) {
    words += !is_score(word);
    last = word;
  });
  const bool has_phrase = line.find('_') != line.npos;
  return words <= (has_phrase ? 2 : 1) || (is_score(last) && last.find('.') != last.npos);
}

/// A joined corpus has single spaces between its words, and a line feed after each line.
bool could_be_joined_corpus(std::string_view head) {
  const bool is_whole = head.size() < kBlock;
  if (is_whole && !head.ends_with('\n')) return false;
  constexpr std::string_view kForeignSpacing[] = {"\t", "\r", "  ", "\n ", " \n"};
  return std::none_of(std::begin(kForeignSpacing), std::end(kForeignSpacing),
                      [&](std::string_view spacing) { return head.find(spacing) != head.npos; });
}

bool is_scored_phrase(std::string_view line) { return !phrase_of(line, true).empty(); }

bool holds_for_most_lines(std::string_view head, bool (*test)(std::string_view)) {
  size_t lines = 0;
  size_t passed = 0;
  for_each_line(head, [&](std::string_view line, size_t /*number*/) {
    line = line.substr(0, utf8::find_invalid(line));  // The head may end within a character.
    if (trim(line).empty() || line.starts_with('#')) return;
    ++lines;
    passed += test(line);
  });
  return 2 * passed >= lines;
}

}  // namespace

PhraseFile classify_phrase_file(const std::string& path) {
  const auto status = status_of(path);
  if (!status || !status->is_regular) return PhraseFile::kNone;
  const std::string head = read_text(path, kBlock);
  if (head.empty()) {
    throw Error("{} is empty, so it lists no phrase; remove it if the joined corpus is to go there",
                path);
  }
  // A joined corpus may start with a line such as "new_york 2020" too.
  if (is_scored_phrase(head.substr(0, head.find('\n'))))
    return holds_for_most_lines(head, is_scored_phrase) ? PhraseFile::kScored
                                                        : PhraseFile::kListLike;

  const bool has_phrases_or_scores = head.find_first_of("_.\t") != head.npos;
  const bool is_json = head.starts_with("[\"") || head.starts_with("{\"");
  const bool is_list_like =
      is_json || holds_for_most_lines(head, is_entry) || !could_be_joined_corpus(head);
  return has_phrases_or_scores && is_list_like ? PhraseFile::kListLike : PhraseFile::kOther;
}

void read_phrase_list(const std::string& path, bool needs_scores,
                      const std::function<void(std::string_view)>& visit) {
  for_each_line(read_text(path, SIZE_MAX), [&](std::string_view line, size_t number) {
    if (trim(line).empty()) return;
    const std::string_view phrase = phrase_of(line, needs_scores);
    if (phrase.empty()) {
      throw Error("{}:{}: {} is not a phrase, such as new_york, {} its score", path, number,
                  quote(line), needs_scores ? "and" : "with or without");
    }
    visit(phrase);
  });
}

}  // namespace tokmill
