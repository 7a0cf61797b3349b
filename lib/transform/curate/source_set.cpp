#include "lib/transform/curate/source_set.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/transform/same_ids.hpp"

namespace tokmill {
namespace {

void check_stored_alike(const StoredDataset& a, const StoredDataset& b) {
  const auto refuse = [&](auto of_a, auto of_b, std::string_view flag) {
    throw Error("{} is {}, but {} is {}; make them alike with tokmill convert {}", a.prefix,
                name_of(of_a), b.prefix, name_of(of_b), flag);
  };
  if (a.layout.format != b.layout.format) refuse(a.layout.format, b.layout.format, "--format");
  if (a.layout.type != b.layout.type) refuse(a.layout.type, b.layout.type, "--dtype");
  if (a.has(kBoundariesLayer) != b.has(kBoundariesLayer))
    throw Error("only one of {} and {} is packed; pack last", a.prefix, b.prefix);
}

}  // namespace

SourceSet::SourceSet(std::vector<StoredDataset> datasets, bool forces, const RunOptions& run)
    : datasets_(std::move(datasets)) {
  assert(!datasets_.empty());
  if (!forces) check_same_ids(datasets_, run);
  for (const StoredDataset& dataset : datasets_) {
    check_stored_alike(datasets_.front(), dataset);
    readers_.emplace_back(dataset.prefix);
    firsts_.push_back(firsts_.back() + dataset.layout.documents);
  }
  choose_layers(run);
}

void SourceSet::choose_layers(const RunOptions& run) {
  for (const Layer& layer : kLayers) {
    const auto has_it = [&](const StoredDataset& dataset) { return dataset.has(layer); };
    if (std::ranges::none_of(datasets_, has_it)) continue;
    const auto lacking = std::ranges::find_if_not(datasets_, has_it);
    const bool is_kept = lacking == datasets_.end() || layer.can_be_filled();
    if (is_kept) layers_.push_back(layer);
    if (lacking == datasets_.end()) continue;
    const char* effect = !is_kept              ? "they are left out"
                         : layer == kMaskLayer ? "all its tokens are trained"
                                               : "its documents cannot be traced";
    run.warn(fmt::format("{} has no {}, so {}", lacking->prefix, layer.name, effect));
  }
}

SourceSet::Member SourceSet::member(uint64_t document) const {
  assert(document < documents());
  const auto source = size_t(std::ranges::upper_bound(firsts_, document) - firsts_.begin() - 1);
  return {source, document - firsts_[source]};
}

std::vector<DocumentRange> SourceSet::ranges(DocumentRange documents) const {
  std::vector<DocumentRange> own;
  for (size_t i = 0; i < size(); ++i) {
    const auto within = [&](uint64_t document) {
      return std::clamp(document, firsts_[i], firsts_[i + 1]) - firsts_[i];
    };
    own.push_back({within(documents.begin), within(documents.end)});
  }
  return own;
}

Amount SourceSet::amount(DocumentRange documents) const {
  const std::vector<DocumentRange> own = ranges(documents);
  uint64_t bytes = 0;
  for (size_t i = 0; i < size(); ++i)
    bytes += find_start(reader(i), own[i].end).offset - find_start(reader(i), own[i].begin).offset;
  return {documents.end - documents.begin, bytes / size_of(shape().type)};
}

std::vector<uint64_t> SourceSet::divide(uint64_t parts) const {
  __uint128_t total = 0;
  for (const DatasetReader& each : readers_) total += each.data_size();
  std::vector<uint64_t> borders{0};
  size_t source = 0;
  uint64_t before = 0;
  while (borders.size() < parts) {
    const auto at = uint64_t(total * borders.size() / parts);
    for (; source + 1 < size() && at >= before + reader(source).data_size(); ++source)
      before += reader(source).data_size();
    const uint64_t border = firsts_[source] + find_document_after(reader(source), at - before);
    borders.push_back(std::max(border, borders.back()));
  }
  return borders;
}

const Manifest& publish_chosen(NewDataset& output, Amount from, bool forces) {
  DatasetWriter& ids = output.layer(0);
  if (ids.ids() == 0 && !forces) refuse_to_empty_dataset(output.publisher().prefix());
  Json& step = output.manifest().steps.back();
  step.set("removed_documents", from.documents - ids.index()->layout().documents);
  step.set("removed_tokens", from.tokens - ids.ids());
  output.forget_trained_tokens();
  return output.publish();
}

}  // namespace tokmill
