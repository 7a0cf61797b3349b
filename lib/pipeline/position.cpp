#include "lib/pipeline/position.hpp"

namespace tokmill {
namespace {

constexpr std::pair<std::string_view, uint64_t CorpusCounts::*> kCounts[] = {
    {"bytes", &CorpusCounts::bytes},
    {"empty_documents", &CorpusCounts::empty_documents},
    {"skipped_records", &CorpusCounts::skipped_records},
    {"repaired_records", &CorpusCounts::repaired_records},
    {"ignored_files", &CorpusCounts::ignored_files}};

}  // namespace

void CorpusCounts::add_to(Json& object) const {
  for (const auto& [name, member] : kCounts) object.set(name, this->*member);
  if (filtered_records) object.set("filtered_records", *filtered_records);
}

std::vector<Counter> CorpusCounts::counters() {
  std::vector<Counter> all;
  for (const auto& [name, member] : kCounts) all.push_back({name, &(this->*member)});
  if (filtered_records) all.push_back({"filtered_records", &*filtered_records});
  return all;
}

CorpusCounts CorpusCounts::from_json(const Json& object) {
  CorpusCounts counts;
  for (const auto& [name, member] : kCounts) counts.*member = object[name].count_or(0);
  if (object.contains("filtered_records"))
    counts.filtered_records = object["filtered_records"].count();
  counts.fields_seen = {object["records_with_fields"].count_or(0),
                        object["fields_seen"].count_or(0)};
  counts.fields_in_input = object["fields_in_input"].count_or(0);
  return counts;
}

Json CorpusPosition::to_json() const {
  Json object = Json::Object{
      {"input", input}, {"offset", point.offset}, {"lines", lines}, {"raw_size", raw_size}};
  if (point.member > 0) object.set("member", point.member);
  if (point.frames.end > 0) {
    object.set("frames_begin", point.frames.begin);
    object.set("frames_end", point.frames.end);
  }
  counts.add_to(object);
  if (counts.fields_seen.records > 0) {
    object.set("records_with_fields", counts.fields_seen.records);
    object.set("fields_seen", counts.fields_seen.fields);
    object.set("fields_in_input", counts.fields_in_input);
  }
  return object;
}

CorpusPosition CorpusPosition::from_json(const Json& object) {
  const ReadPoint point{object.at("offset").count(),
                        object["member"].count_or(0),
                        {object["frames_begin"].count_or(0), object["frames_end"].count_or(0)}};
  return {object.at("input").count(), point, object.at("lines").count(),
          object.at("raw_size").count(), CorpusCounts::from_json(object)};
}

}  // namespace tokmill
