#include "lib/transform/curate/document_list.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/corpus/json/json_members.hpp"
#include "lib/corpus/line_reader.hpp"
#include "lib/sort/record_sorter.hpp"

namespace tokmill {
namespace {

constexpr uint64_t kOpenEnd = UINT64_MAX;

DocumentRange parse_document_range(std::string_view word) {
  const size_t mark = word.find_first_of("-:");
  const bool is_slice = mark != word.npos && word[mark] == ':';
  const auto bound = [&](std::string_view text, uint64_t open) {
    const auto number = parse_integer<uint64_t>(text);
    if (number && *number <= INT64_MAX) return *number;
    if (is_slice && text.empty()) return open;
    throw Error("{} is no document's number, and no range such as 10-19 or 10:20", quote(word));
  };
  const uint64_t first = bound(word.substr(0, mark), 0);
  const uint64_t end = bound(word.substr(mark + 1), kOpenEnd) + (is_slice ? 0 : 1);
  if (end < first + (is_slice ? 0 : 1)) throw Error("{} runs backwards", quote(word));
  return {first, end};
}

/// The numbers in a result of `grep` or `locate`, in a line of a list of removed documents, or in
/// an array.
std::string_view numbers_in_json(std::string_view json) {
  const JsonScan scan = scan_json_value(json, 0);
  if (scan.status != JsonScan::Status::kValid || scan.end != json.size())
    throw Error("{}", json_faults::syntax(scan.status, json));
  std::optional<std::string_view> value =
      json.starts_with('[') ? json : find_member(json, "document");
  if (!value) value = find_member(json, "documents");
  if (!value || (!value->starts_with('[') && !find_member(json, "document")))
    throw Error(R"(the object has no "document", and no list of "documents")");
  return value->starts_with('[') ? value->substr(1, value->size() - 2) : *value;
}

/// A list of removed documents counts anew in each dataset, so it has to be of one.
void check_of_one_dataset(std::string_view line, std::string& first) {
  if (!line.starts_with('{')) return;
  const std::string_view dataset = find_member(trim(line), "dataset").value_or(first);
  if (first.empty()) first = dataset;
  if (dataset == first) return;
  throw Error("the list has documents of {} and of {}; keep only the lines of one", first, dataset);
}

}  // namespace

void parse_document_line(std::string_view line, const std::function<void(DocumentRange)>& add) {
  constexpr std::string_view kBetween = ", \r\n";
  line = trim(line);
  line = line.find_first_of("{[") == 0 ? numbers_in_json(line) : line.substr(0, line.find('\t'));
  while (!line.empty()) {
    const std::string_view word = line.substr(0, line.find_first_of(kBetween));
    if (!word.empty()) add(parse_document_range(word));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
  }
}

bool DocumentList::is_spelled_out(const std::string& argument) {
  return argument != "-" && argument.find_first_not_of("0123456789,-: \n") == argument.npos;
}

DocumentList::DocumentList(const std::string& argument, uint64_t documents,
                           const MemoryBudget& budget)
    : runs_(budget.folder) {
  RecordSorter sorter(budget, 1, {.highest_major = documents, .records = documents / 4});
  uint64_t added = 0;
  const auto add = [&](DocumentRange range) {
    if (range.end == kOpenEnd) range.end = std::max(documents, range.begin);
    if (range.end > documents) {
      throw Error("there is no document {}: the dataset has {}, counted from 0", range.end - 1,
                  documents);
    }
    if (range.begin < range.end)
      sorter.feeder(0).add({range.begin, added++}, bytes_of_value(range.end));
  };
  if (is_spelled_out(argument)) {
    try {
      parse_document_line(view(Buffer<char>(argument)), add);
    } catch (const Error& error) {
      throw UsageError("{}", error.what());
    }
  } else {
    const InputOptions reading{
        .paths = {argument}, .format = InputFormat::kText, .keep_empty = true};
    for (const Input& input : list_inputs(reading)) {
      LineReader lines(input, reading);
      std::string dataset;
      while (const auto line = lines.next()) {
        try {
          parse_document_line(*line, add);
          check_of_one_dataset(*line, dataset);
        } catch (const Error& error) {
          throw Error("{}: {}", lines.place(), error.what());
        }
      }
    }
  }

  DocumentRange open;
  sorter.drain([&](Seat& /*seat*/) {
    return [&](const RecordSorter::Batch& batch) {
      for (const auto& [key, end] : batch.records) {
        if (key.major > open.end) add_run(std::exchange(open, {key.major, key.major}));
        open.end = std::max(open.end, load<uint64_t>(end.data()));
      }
    };
  });
  add_run(open);
  runs_.finish();
}

void DocumentList::add_run(DocumentRange range) {
  if (range.begin == range.end) return;
  runs_.append({{Run{range.end - 1, range.begin}}});
  count_ += range.end - range.begin;
  hash_ = hash_bytes(bytes_of_value(range), hash_);
}

Json DocumentList::describe() const {
  return Json::Object{{"count", count_}, {"fingerprint", spell_hash(hash_)}};
}

}  // namespace tokmill
