#include "lib/transform/curate/dedup_stages.hpp"

#include "formats/base/error.hpp"
#include "lib/sort/record_exchange.hpp"

namespace tokmill {
namespace {

/// Rises with each release whose stages write other records.
constexpr uint64_t kStagesRevision = 1;

constexpr std::string_view kKeysSuffix = ".keys";
constexpr std::string_view kSignaturesSuffix = ".signatures";
constexpr std::string_view kPairsSuffix = ".pairs";

/// Machines may see the same datasets in different folders.
std::string identify_dedup_job(const SourceSet& sources, const Json& settings, uint64_t shards) {
  uint64_t hash = hash_bytes(fmt::format("{} {}", settings.dump(), shards), kStagesRevision);
  for (size_t i = 0; i < sources.size(); ++i) {
    const StoredDataset& dataset = sources.datasets()[i];
    const StoredDataset::Part& ids = dataset.parts.front();
    const int64_t version = ids.crc32 ? *ids.crc32 : sources.reader(i).data().status().modified_ns;
    hash = hash_bytes(fmt::format("{} {} {} {}", dataset.layout.documents, ids.size, version,
                                  dataset.index_crc32.value_or(0)),
                      hash);
  }
  return spell_hash(hash);
}

}  // namespace

DedupStages::DedupStages(const std::string& prefix, Shard shard, const SourceSet& sources,
                         const DuplicateSearch& search, const Json& settings,
                         const MemoryBudget& budget, const RunOptions& run)
    : folder_(prefix + ".dedup"),
      shard_(shard),
      sources_(sources),
      search_(search),
      budget_(budget.beside(prefix)),
      run_(run),
      job_(identify_dedup_job(sources, settings, shard.count)),
      first_documents_(sources.divide(shard.count)) {
  for (uint64_t i = 0; i < shard.count; ++i)
    first_keys_.push_back(uint64_t((__uint128_t{i} << 64) / shard.count));
}

DocumentRange DedupStages::range() const {
  const uint64_t next = shard_.index + 1;
  return {first_documents_[shard_.index],
          next < shard_.count ? first_documents_[next] : sources_.documents()};
}

std::string DedupStages::prefix_for(uint64_t index) const {
  return Shard{index, shard_.count}.name(folder_ + '/' + job_);
}

std::vector<std::string> DedupStages::find_all(std::string_view suffix,
                                               std::string_view stage) const {
  std::vector<std::string> paths;
  for (uint64_t i = 0; i < shard_.count; ++i) {
    paths.push_back(prefix_for(i) + std::string(suffix));
    if (status_of(paths.back())) continue;
    throw Error(
        "shard {} of {} has not finished --stage {} for these datasets and options; wait for its "
        "task, or run it",
        i, shard_.count, stage);
  }
  return paths;
}

Publisher DedupStages::open_publisher() const {
  return {prefix_for(shard_.index), {.guard = [](const std::string& /*path*/) {}}, run_};
}

void DedupStages::sign(const DatasetText* text) const {
  Publisher publisher = open_publisher();
  OutputFile& signatures = publisher.create(kSignaturesSuffix, Publisher::Role::kData);
  RecordSorter keys(budget_, run_.threads, search_.shape_of_keys(range().end - range().begin));
  search_.sign(range(), text, std::bind_front(&OutputFile::write_at, &signatures), keys);
  send_records(keys, first_keys_, publisher.create(kKeysSuffix, Publisher::Role::kIndex));
  publisher.publish();
}

void DedupStages::match() const {
  const std::vector<std::string> paths = find_all(kKeysSuffix, "sign");
  Publisher publisher = open_publisher();
  RecordSorter::Shape own_keys = search_.shape_of_keys(share_of_documents());
  own_keys.lowest_major = first_keys_[shard_.index];
  if (shard_.index + 1 < shard_.count) own_keys.highest_major = first_keys_[shard_.index + 1];
  RecordSorter keys(budget_.part(2), run_.threads, own_keys);
  RecordSorter pairs(budget_.part(2), run_.threads, search_.shape_of_pairs(share_of_documents()));
  receive_records(paths, shard_.index, run_.threads, keys);
  search_.match(keys, pairs);
  send_records(pairs, first_documents_, publisher.create(kPairsSuffix, Publisher::Role::kIndex));
  publisher.publish();
}

SortedFile<Duplicate> DedupStages::judge() const {
  const std::vector<std::string> paths = find_all(kPairsSuffix, "match");
  SignatureFiles signatures{.firsts = first_documents_};
  for (const std::string& path : find_all(kSignaturesSuffix, "sign"))
    signatures.files.emplace_back(path);
  RecordSorter::Shape own_pairs = search_.shape_of_pairs(range().end - range().begin);
  own_pairs.lowest_major = range().begin;
  own_pairs.highest_major = range().end;
  RecordSorter pairs(budget_, run_.threads, own_pairs);
  receive_records(paths, shard_.index, run_.threads, pairs);
  SortedFile<Duplicate> duplicates(budget_.folder);
  search_.judge(pairs, signatures, duplicates);
  return duplicates;
}

}  // namespace tokmill
