#include "lib/corpus/boundaries.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

constexpr size_t kMostBlanksBeforeReturn = 16;

bool return_ends_record(std::string_view text, size_t at) {
  const auto is_one_of = [](char c, std::string_view set) { return set.find(c) != set.npos; };
  if (at + 1 >= text.size() || is_one_of(text[at + 1], " \t\r\n")) return false;
  const size_t reach = std::min(at, kMostBlanksBeforeReturn);
  const std::string_view before = text.substr(at - reach, reach);
  const size_t last = before.find_last_not_of(" \t\r");
  if (last == before.npos) return false;
  if (before[last] == '}') return !is_one_of(text[at + 1], ",]}");
  return text[at + 1] == '{' && !is_one_of(before[last], ":[,\n");
}

}  // namespace

size_t find_jsonl_return(std::string_view text, size_t from, size_t to) {
  const std::string_view searched = text.substr(0, to);
  size_t at = searched.find('\r', from);
  while (at != text.npos && !return_ends_record(text, at)) at = searched.find('\r', at + 1);
  return at;
}

Boundaries::Boundaries(const InputOptions& options, InputFormat format, Cutter* cutter)
    : is_jsonl_(format == InputFormat::kJsonl),
      unit_(format == InputFormat::kText ? options.unit : DocumentUnit::kLine),
      separator_(unit_ == DocumentUnit::kSeparated ? std::string_view(options.separator) : "\n"),
      cutter_(format == InputFormat::kText ? cutter : nullptr) {}

size_t Boundaries::context() const {
  if (is_jsonl_) return kMostBlanksBeforeReturn + 2;
  return std::max(2 * separator_.size() + 4, cutter_ != nullptr ? cutter_->context() : 0);
}

std::optional<Boundary> Boundaries::find(std::string_view text, size_t from, size_t to) const {
  if (const auto start = record_start(text, from, to)) return Boundary{*start};
  while (const auto cut = cutter_ != nullptr ? cutter_->find(text, from, to) : std::nullopt) {
    if (has_text_on_both_sides(text, *cut)) return Boundary{*cut, true};
    from = *cut + 1;
  }
  return std::nullopt;
}

std::optional<size_t> Boundaries::record_start(std::string_view text, size_t from,
                                               size_t to) const {
  if (unit_ == DocumentUnit::kFile) return std::nullopt;
  const size_t size = separator_.size();
  const std::string_view searched = text.substr(0, to - 1);
  const size_t first = searched.find(separator_, from - std::min(from, size));
  if (is_jsonl_) {
    const size_t end = std::min(first, find_jsonl_return(text, from - 1, std::min(first, to - 1)));
    return end == text.npos ? std::nullopt : std::optional(end + 1);
  }
  for (size_t at = first; at != text.npos; at = searched.find(separator_, at + 1)) {
    if (unit_ == DocumentUnit::kParagraph) {
      const std::string_view before = text.substr(0, at);
      if (before.ends_with('\n') || before.ends_with("\n\r")) return at + 1;
    } else if (text.find(separator_, at - std::min(at, size - 1)) == at) {
      // Had an earlier separator overlapped this one, reading from the start might take either.
      return at + size;
    }
  }
  return std::nullopt;
}

bool Boundaries::has_text_on_both_sides(std::string_view text, size_t at) const {
  if (text.substr(0, at).ends_with(utf8::kByteOrderMark)) return false;
  const auto ends_line = [&](size_t i) {
    return i >= text.size() || text[i] == '\n' || text[i] == '\r';
  };
  switch (unit_) {
    case DocumentUnit::kFile: return true;
    case DocumentUnit::kLine: return !ends_line(at - 1) && !ends_line(at);
    case DocumentUnit::kParagraph:
      return !ends_line(at - 1) && (!ends_line(at) || !ends_line(at + 1 + (text[at] == '\r')));
    case DocumentUnit::kSeparated: break;
  }
  const size_t near = at - std::min(at, separator_.size());
  return text.substr(near, at - near + separator_.size()).find(separator_) == text.npos;
}

}  // namespace tokmill
