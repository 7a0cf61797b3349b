#include <simdjson.h>

#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_faults.hpp"
#include "lib/corpus/json/json_members.hpp"
#include "lib/corpus/json/json_record.hpp"
#include "lib/corpus/packed_list.hpp"

namespace tokmill {
namespace {

/// Sets the record's texts or its fault. `json` is valid UTF-8.
void scan_texts(std::span<char> json, std::string_view key, std::vector<Buffer<char>>& spare,
                RecordTexts& record, std::string& surrogate) {
  const std::string_view line(json.data(), json.size());
  const std::string_view root = trim(line);
  const auto decode = [&](std::string_view string) {
    return decode_in_place(json.subspan(size_t(string.data() - json.data()), string.size()),
                           surrogate);
  };
  const JsonScan scan = scan_json_value(root, 0);
  if (scan.status != JsonScan::Status::kValid || scan.end != root.size()) {
    record.fault = json_faults::syntax(scan.status, line);
    return;
  }
  const std::optional<std::string_view> value = find_member(root, key);
  if (!root.starts_with('{')) {
    record.fault = json_faults::no_object(root[0]);
  } else if (!value) {
    record.fault = json_faults::missing_key(key, first_names(root));
  } else if (value->starts_with('"')) {
    record.texts.push_back(decode(*value));
  } else if (!value->starts_with('[')) {
    record.fault = json_faults::no_text(key, value->front(), first_names(root));
  } else {
    Buffer<char>& list = spare.emplace_back();
    JsonChildren items(*value);
    while (const auto item = items.next()) {
      if (!item->starts_with('"')) {
        record.fault = json_faults::no_text_in_list(key, item->front());
        return;
      }
      pack_item(list, decode(*item));
    }
    record.packed = view(list);
  }
}

}  // namespace

RecordTexts& JsonRecordReader::read_large(std::span<char> json, std::vector<Buffer<char>>& spare) {
  record_.clear();
  std::string invalid;
  if (const std::string_view line(json.data(), json.size()); !simdjson::validate_utf8(line)) {
    invalid = describe_invalid_byte(line[utf8::find_invalid(line)]);
    json = spare.emplace_back(utf8::repair(line));
  }
  std::string surrogate;
  scan_texts(json, key_, spare, record_, surrogate);
  const bool readable = record_.fault.empty();
  if (!invalid.empty()) {
    record_.fault = invalid;
  } else if (readable && !surrogate.empty()) {
    record_.fault = json_faults::lone_surrogate(surrogate);
  }
  record_.repaired = readable && !record_.fault.empty();
  return record_;
}

}  // namespace tokmill
