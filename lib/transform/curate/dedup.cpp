#include "lib/transform/curate/dedup.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/transform/curate/dedup_stages.hpp"
#include "lib/transform/curate/removed_list.hpp"
#include "lib/transform/shard_sets.hpp"

namespace tokmill {
namespace {

std::vector<StoredDataset> open_all(const DedupOptions& options) {
  std::vector<StoredDataset> datasets;
  for (const std::string& prefix : find_prefixes(options.paths, ""))
    datasets.push_back(open_source(prefix, true));
  if (datasets.size() > 1 && !options.force) order_shards(datasets);
  return datasets;
}

/// Leaves out the duplicates, and says what each has matched. For one thread.
class DuplicateRouter {
 public:
  /// `origins` has a reader for each source with that layer.
  DuplicateRouter(const SourceSet& sources, std::span<const std::optional<DatasetReader>> origins,
                  const SortedFile<Duplicate>& duplicates)
      : sources_(sources), origins_(origins), duplicates_(duplicates) {}

  void route(const Plan::Document& document, Plan::Routing& routing) {
    const Duplicate* found =
        duplicates_.find(sources_.first_of(document.source) + document.number());
    if (found == nullptr) {
      routing.destinations.emplace_back();
    } else if (found->similarity == Duplicate::kExact) {
      RemovedList::add(document, "exact", describe(found->earlier), routing.remarks);
    } else {
      const std::string match =
          fmt::format(R"({}, "similarity": {:.2f})", describe(found->earlier), found->similarity);
      RemovedList::add(document, "near", match, routing.remarks);
    }
  }

 private:
  const std::string& describe(uint64_t earlier) {
    if (described_ == earlier) return description_;
    described_ = earlier;
    const auto [source, number] = sources_.member(earlier);
    description_.clear();
    RemovedList::append_document(description_, sources_.datasets()[source].prefix, number);
    if (!origins_[source]) return description_;
    const Buffer<char> bytes = read_document(*origins_[source], number);
    std::string_view entries = view(bytes);
    RemovedList::append_origin(description_, Origin::take(entries));
    return description_;
  }

  const SourceSet& sources_;
  std::span<const std::optional<DatasetReader>> origins_;
  SortedFile<Duplicate>::Reader duplicates_;
  std::optional<uint64_t> described_;
  std::string description_;
};

class Deduplicator {
 public:
  Deduplicator(const DedupOptions& options, const RunOptions& run)
      : options_(options),
        run_(run),
        sources_(open_all(options), options.force, run),
        search_(sources_, options.threshold, run) {
    if (options.threshold && options.stage.value_or(DedupStage::kSign) == DedupStage::kSign)
      text_.emplace(options.decoding, sources_.datasets(), run);
    step_.set("threshold", options.threshold ? Json(*options.threshold) : Json());
  }

  DedupResult run_whole() {
    NewDataset output = open_output(options_.prefix);
    const MemoryBudget budget = options_.memory.beside(options_.prefix);
    const DocumentRange all{0, sources_.documents()};
    SignatureFiles signatures{.firsts = {0}};
    const File& file = signatures.files.emplace_back(File::temporary(budget.folder));
    SortedFile<Duplicate> duplicates(budget.folder);
    {
      RecordSorter keys(budget.part(2), run_.threads, search_.shape_of_keys(all.end));
      RecordSorter pairs(budget.part(2), run_.threads, search_.shape_of_pairs(all.end));
      search_.sign(all, text(), std::bind_front(&File::write_at, &file), keys);
      search_.match(keys, pairs);
      search_.judge(pairs, signatures, duplicates);
    }
    return {options_.prefix, write(output, all, duplicates, options_.force)};
  }

  DedupResult run_stage(Shard shard, DedupStage stage) {
    const DedupStages stages(options_.prefix, shard, sources_, search_, step_, options_.memory,
                             run_);
    DedupResult result{.prefix = shard.name(options_.prefix), .work_folder = stages.folder()};
    if (stage == DedupStage::kSign) stages.sign(text());
    if (stage == DedupStage::kMatch) stages.match();
    if (stage != DedupStage::kWrite) return result;

    NewDataset output = open_output(result.prefix);
    Manifest& manifest = output.manifest();
    manifest.shard =
        Json::Object{{"index", shard.index}, {"count", shard.count}, {"job", stages.job()}};
    manifest.steps.back().set("shard", manifest.shard);
    // Merging adds up the counts, which are those of all sources.
    const Json::Object counts = manifest.counts.object();
    for (size_t i = 0; shard.index > 0 && i < counts.size(); ++i)
      manifest.counts.set(counts[i].first, 0);
    result.manifest = write(output, stages.range(), stages.judge(), true);
    return result;
  }

 private:
  const DatasetText* text() const { return text_ ? &*text_ : nullptr; }

  NewDataset open_output(const std::string& prefix) const {
    Overwriting overwriting;
    if (text_) overwriting.also_read = text_->paths();
    return {prefix, sources_.datasets(), sources_.shape(), sources_.layers(), step_,
            run_,   overwriting};
  }

  Manifest write(NewDataset& output, DocumentRange range, const SortedFile<Duplicate>& duplicates,
                 bool may_be_empty) const {
    std::vector<std::optional<DatasetReader>> origins(sources_.size());
    for (size_t i = 0; i < origins.size(); ++i) {
      const StoredDataset& dataset = sources_.datasets()[i];
      if (dataset.has(kOriginsLayer)) origins[i].emplace(dataset.open(kOriginsLayer).prefix);
    }
    const auto make_route = [&] {
      return std::bind_front(&DuplicateRouter::route,
                             std::make_shared<DuplicateRouter>(sources_, origins, duplicates));
    };
    Plan plan{.make_route = make_route, .ranges = sources_.ranges(range)};
    RemovedList removed(output, plan);
    carry_out(plan, sources_.datasets(), {{&output}}, options_.memory, run_);
    removed.finish();
    output.manifest().steps.back().set("removed_as_near", count_near(duplicates));
    return publish_chosen(output, sources_.amount(range), may_be_empty);
  }

  static uint64_t count_near(const SortedFile<Duplicate>& duplicates) {
    uint64_t count = 0;
    SortedFile<Duplicate>::Reader reader(duplicates);
    for (const Duplicate* next = reader.seek(0); next != nullptr; next = reader.next())
      count += next->similarity != Duplicate::kExact;
    return count;
  }

  const DedupOptions& options_;
  const RunOptions& run_;
  SourceSet sources_;
  DuplicateSearch search_;
  std::optional<DatasetText> text_;
  Json step_ = Json::Object{{"command", "dedup"}};
};

}  // namespace

DedupResult dedup(const DedupOptions& options, const RunOptions& run) {
  check_prefix(options.prefix);
  if (options.shard.has_value() != options.stage.has_value()) {
    throw UsageError(
        "--shard and --stage go together: run --stage sign for every shard, then match, then "
        "write, and merge the result");
  }
  Deduplicator job(options, run);
  return options.shard ? job.run_stage(*options.shard, *options.stage) : job.run_whole();
}

}  // namespace tokmill
