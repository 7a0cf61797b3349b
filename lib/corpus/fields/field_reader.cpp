#include "lib/corpus/fields/field_reader.hpp"

#include <simdjson.h>

#include "formats/base/json.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_members.hpp"

namespace tokmill {

FieldReader::FieldReader(const FieldOptions& options) : options_(options) {
  for (std::string& name : options.names()) fields_.push_back({std::move(name)});
  for (const std::string& name : options.kept) kept_.push_back(number_of(name));
  for (const std::string& name : options.joined) joined_.push_back(number_of(name));
  if (options.filter != nullptr) values_.resize(options.filter->fields().size());
}

size_t FieldReader::number_of(const std::string& name) const {
  return size_t(std::ranges::find(fields_, name, &Field::name) - fields_.begin());
}

bool FieldReader::reads(std::string_view key) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return key == field.name || key.starts_with(field.name + '.');
  });
}

std::string FieldReader::load(std::string_view json, bool is_untyped, DocumentBatch& batch) {
  const std::string_view root = trim(json);
  const JsonScan scan = scan_json_value(root, 0);
  if (scan.status != JsonScan::Status::kValid || scan.end != root.size())
    return json_faults::syntax(scan.status, json);
  if (!root.starts_with('{')) return json_faults::no_object(root[0]);

  is_untyped_ = is_untyped;
  for (Field& field : fields_) field.spelling = {};
  std::string ignored;
  JsonChildren members(root);
  while (const auto spelt = members.next()) {
    const std::string_view name = decode_string(*spelt, name_room_, ignored);
    const std::string_view value = members.next().value_or("");
    for (Field& field : fields_) {
      if (field.name == name) field.spelling = value;
    }
  }

  FieldsSeen& seen = batch.fields_seen;
  for (size_t i = 0; i < fields_.size(); ++i) {
    Field& field = fields_[i];
    if (field.spelling.empty() && field.name.find('.') != field.name.npos)
      field.spelling = find_member(root, field.name).value_or("");
    if (!field.spelling.empty()) seen.fields |= FieldSet{1} << i;
  }
  const bool lacks_some = size_t(std::popcount(seen.fields)) < fields_.size();
  if (lacks_some && seen.others.empty())
    seen.others = json_faults::describe_keys(first_names(root));
  ++seen.records;
  return "";
}

bool FieldReader::passes() {
  if (options_.filter == nullptr) return true;
  for (size_t i = 0; i < values_.size(); ++i) {
    values_[i] = FieldValue::from_json(fields_[i].spelling, fields_[i].room);
    values_[i].is_untyped = is_untyped_ && !fields_[i].spelling.empty();
  }
  return options_.filter->passes(values_);
}

void FieldReader::append_kept(std::string& out) const {
  if (kept_.empty()) return;
  char before = '{';
  for (const size_t number : kept_) {
    const Field& field = fields_[number];
    out += before;
    append_json_string(out, field.name);
    out += ':';
    append_strict_json(out, field.spelling.empty() ? "null" : field.spelling);
    before = ',';
  }
  out += '}';
}

void FieldReader::join(std::vector<Buffer<char>>& spare, RecordTexts& record) {
  record.clear();
  Buffer<char>& text = spare.emplace_back();
  std::string surrogate;
  for (size_t i = 0; i < joined_.size(); ++i) {
    Field& field = fields_[joined_[i]];
    if (i > 0) text.append(options_.between_joined());
    if (field.spelling.starts_with('"')) {
      text.append(decode_string(field.spelling, field.room, surrogate));
      continue;
    }
    const bool is_absent = field.spelling.empty() || field.spelling == "null";
    record.fault = fmt::format(
        "--join needs text, but the field {} is {}", quote(field.name),
        field.spelling.empty() ? "missing" : json_faults::describe_type(field.spelling[0]));
    if (!is_absent) return;
  }
  if (!surrogate.empty()) record.fault = json_faults::lone_surrogate(surrogate);
  if (!simdjson::validate_utf8(view(text))) {
    record.fault = describe_invalid_byte(text[utf8::find_invalid(view(text))]);
    text = Buffer<char>(utf8::repair(view(text)));
  }
  record.repaired = !record.fault.empty();
  record.texts.push_back(view(text));
}

}  // namespace tokmill
