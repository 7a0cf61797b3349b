#include "lib/transform/merge_staging.hpp"

#include <fnmatch.h>

#include <set>

#include "lib/dataset/outputs.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/transform/new_dataset.hpp"
#include "lib/transform/shard_sets.hpp"

namespace tokmill {
namespace {

std::string choose_parent(const std::string& output, const std::string& chosen) {
  if (!chosen.empty()) return chosen;
  return is_url(output) ? temporary_folder() : MemoryBudget().beside(output).folder;
}

}  // namespace

MergeStaging::MergeStaging(const std::string& output, const std::string& temporary_parent,
                           const RunOptions& run)
    : output_(output),
      run_(run),
      remotes_(run),
      folder_(choose_parent(output, temporary_parent), "merge " + output),
      local_output_(is_url(output) ? folder_.prefix("merged") : output) {
  check_prefix(output);
  folder_.clear();
  if (!is_url(output)) return;
  earlier_ = remote_output_.emplace(output, remotes_, run).read_manifest();
  remote_output_->check_can_replace(DatasetFormat::kMegatron, true);
}

MergeStaging::~MergeStaging() { folder_.clear(); }

std::vector<std::string> MergeStaging::find_datasets(const std::string& pattern) {
  Bucket& bucket = remotes_.bucket_of(pattern);
  const std::string named = prefix_of(pattern, true);
  const std::string start = named.substr(0, named.find_first_of("*?["));
  std::set<std::string> matches;
  std::set<std::string> shards;
  for (const auto& file : bucket.list(bucket.key_of(start))) {
    const bool is_manifest = file->name().ends_with(Manifest::kSuffix);
    if (!is_manifest && !file->name().ends_with(".idx")) continue;
    const std::string prefix = prefix_of(file->name(), true);
    if (prefix == named || fnmatch(named.c_str(), prefix.c_str(), FNM_PATHNAME) == 0)
      matches.insert(prefix);
    if (is_manifest && prefix != named && job_prefix(prefix) == named) shards.insert(prefix);
  }
  if (!shards.empty() && (matches.empty() || named == output_)) matches = shards;
  if (matches.empty()) throw Error("{}: there is no such dataset, and no shard of one", pattern);
  return {matches.begin(), matches.end()};
}

std::vector<StoredDataset> MergeStaging::fetch(const std::string& pattern) {
  std::vector<StoredDataset> copies;
  for (const std::string& url : find_datasets(pattern)) {
    if (url == output_)
      throw UsageError("the output {} would overwrite a source; choose another name", url);
    // Of a listed name, only the numbers of a shard go into a path.
    const std::string job = job_prefix(url);
    local_jobs_.try_emplace(job, folder_.prefix(fmt::format("{}-source", local_jobs_.size())));
    const std::string local = local_jobs_[job] + url.substr(job.size());
    BucketDataset(url, remotes_, run_).download(local);
    copies.push_back(open_source(local, false));
    copies.back().url = url;
  }
  return copies;
}

void MergeStaging::deliver(const Manifest& manifest, bool forces) {
  if (!remote_output_) return;
  const bool had_ids = earlier_ && earlier_->counts["tokens"] != Json(0);
  if (had_ids && manifest.counts["tokens"] == Json(0) && !forces) refuse_to_empty(output_);
  if (is_foreign(format_of(manifest)))
    remote_output_->check_can_replace(format_of(manifest), forces);
  remote_output_->upload(local_output_, manifest);
}

std::string MergeStaging::with_urls(std::string message) const {
  for (const auto& [url, local] : local_jobs_) message = replace_all(message, local, url);
  return message;
}

}  // namespace tokmill
