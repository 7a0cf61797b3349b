#include "lib/transform/curate/removed_list.hpp"

namespace tokmill {

RemovedList::RemovedList(NewDataset& output, Plan& plan)
    : text_(output.publisher().create(Manifest::kRemovedSuffix, Publisher::Role::kData), 0) {
  output.manifest().steps.back().set("listed_in", Manifest::kRemovedSuffix);
  plan.on_remarks = [this](std::string_view lines) { text_.append(lines); };
}

// Most lines of a corpus may be removed, so these build no Json.

void RemovedList::add(const Plan::Document& document, std::string_view reason,
                      std::string_view match, std::string& remarks) {
  const SourceDocument ids = document.ids();
  DatasetReader::Window window;
  remarks += '{';
  append_document(remarks, ids.layer.prefix(), document.number());
  append_origin(remarks, first_origin(document.block, document.index, window));
  remarks.append(R"(, "tokens": )").append(std::to_string(ids.ids()));
  remarks.append(R"(, "reason": ")").append(reason);
  remarks.append(R"(", "match": {)").append(match).append("}}\n");
}

void RemovedList::append_document(std::string& line, const std::string& prefix, uint64_t number) {
  line.append(R"("document": )").append(std::to_string(number));
  append_json_string(line.append(R"(, "dataset": )"), prefix);
}

void RemovedList::append_origin(std::string& line, const Origin& origin) {
  if (origin.path.empty()) return;
  append_json_string(line.append(R"(, "path": )"), origin.path);
  line.append(R"(, "line": )").append(std::to_string(origin.line));
  if (!origin.fields.empty()) line.append(R"(, "fields": )").append(origin.fields);
}

Origin first_origin(const DocumentBlock& block, size_t index, DatasetReader::Window& window) {
  const std::optional<size_t> layer = block.find(kOriginsLayer);
  if (!layer) return {};
  std::string_view entries = block.document(*layer, index).read(0, UINT64_MAX, window);
  return Origin::take(entries);
}

}  // namespace tokmill
