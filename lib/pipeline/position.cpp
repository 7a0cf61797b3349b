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
}

CorpusCounts CorpusCounts::from_json(const Json& object) {
  CorpusCounts counts;
  for (const auto& [name, member] : kCounts) counts.*member = object[name].count_or(0);
  return counts;
}

Json CorpusPosition::to_json() const {
  Json object =
      Json::Object{{"input", input}, {"offset", offset}, {"lines", lines}, {"raw_size", raw_size}};
  counts.add_to(object);
  return object;
}

CorpusPosition CorpusPosition::from_json(const Json& object) {
  return {object.at("input").count(), object.at("offset").count(), object.at("lines").count(),
          object.at("raw_size").count(), CorpusCounts::from_json(object)};
}

}  // namespace tokmill
