#include "formats/tokenizer/dictionary.hpp"

#include <unordered_map>

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kOverwrite = " #fairseq:overwrite";

[[noreturn]] void throw_malformed(std::string_view line, size_t number) {
  const size_t tab = line.find('\t');
  if (tab != line.npos && line.find_first_not_of("-+.0123456789e", tab + 1) == line.npos) {
    throw Error(
        "line {} has a piece, a tab and a score: this is a SentencePiece .vocab, not a fairseq "
        "dictionary; leave it out and let the dictionary be counted, or pass the .model to "
        "--encode",
        number);
  }
  throw Error("line {} is not a word, a space and a count: {}", number, quote(line));
}

}  // namespace

std::optional<Dictionary::Line> Dictionary::Line::parse(std::string_view text) {
  text = python::rstrip(text);
  const bool overwrites = text.ends_with(kOverwrite);
  if (overwrites) text.remove_suffix(kOverwrite.size());
  const size_t space = text.rfind(' ');
  const auto count = python::parse_int(text.substr(space + 1));
  if (space == text.npos || !count) return std::nullopt;
  return Line{text.substr(0, space), *count, overwrites};
}

void Dictionary::Line::append_to(std::string& text) const {
  char number[24] = " ";
  text.append(word).append(number,
                           size_t(std::to_chars(number + 1, std::end(number), count).ptr - number));
  if (overwrites) text += kOverwrite;
  text += '\n';
}

Dictionary::Dictionary(std::span<const std::string_view> task_symbols)
    : entries{{"<s>", 1}, {"<pad>", 1}, {"</s>", 1}, {"<unk>", 1}},
      special_symbols(entries.size() + task_symbols.size()) {
  for (const std::string_view symbol : task_symbols) entries.push_back({std::string(symbol), 1});
}

void Dictionary::add_file(std::string_view text) {
  if (const size_t bad = utf8::find_invalid(text); bad != text.npos) {
    throw Error("line {} is not valid UTF-8",
                1 + std::count(text.begin(), text.begin() + bad, '\n'));
  }
  const std::string lines = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  const std::vector<Entry> specials = entries;
  std::unordered_map<std::string_view, size_t> line_of;
  for (const Entry& special : specials) line_of[special.word] = 0;
  for_each_line(lines, [&](std::string_view line, size_t number) {
    const auto parsed = Line::parse(line);
    if (!parsed) throw_malformed(line, number);
    const auto [word, count, overwrites] = *parsed;
    if (const auto [earlier, is_new] = line_of.emplace(word, number); !is_new && !overwrites) {
      throw Error(
          "line {} repeats {}, which is {}; remove it, or end it with{}", number, quote(word),
          earlier->second == 0 ? "a special symbol" : fmt::format("on line {}", earlier->second),
          kOverwrite);
    }
    entries.push_back({std::string(word), count});
    has_overwrites |= overwrites;
  });
}

void Dictionary::add(std::string_view word, int64_t count) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Entry& entry) { return entry.word == word; });
  if (found != entries.rend()) {
    found->count += count;
  } else {
    entries.push_back({std::string(word), count});
  }
}

bool Dictionary::is_special(std::string_view word) const {
  return std::any_of(entries.data(), entries.data() + special_symbols,
                     [&](const Entry& special) { return special.word == word; });
}

std::string Dictionary::dump() const {
  std::string text;
  for (const Entry& entry : std::span(entries).subspan(special_symbols)) {
    Line{entry.word, entry.count}.append_to(text);
  }
  return text;
}

bool looks_like_dictionary(std::string_view file) {
  constexpr size_t kHeadSize = 1024;
  std::string_view head = file.substr(0, file.find('\n', kHeadSize));
  if (utf8::find_invalid(head) != head.npos) return false;
  bool all_parse = true;
  bool all_rise = true;
  int64_t last = -1;
  size_t lines = 0;
  for_each_line(head, [&](std::string_view text, size_t number) {
    const auto line = Dictionary::Line::parse(text);
    all_parse &= line.has_value();
    all_rise &= line && line->count > last && line->word.size() % 4 == 0;  // As base64 has it.
    last = line ? line->count : 0;
    lines = number;
  });
  return all_parse && !(all_rise && (lines > 1 || last == 0));
}

}  // namespace tokmill
