#include "lib/encode/bucket_output.hpp"

#include "formats/dataset/foreign_names.hpp"
#include "lib/corpus/sharding.hpp"
#include "lib/dataset/names.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/dataset/reader.hpp"

namespace tokmill {
namespace {

/// Of a dataset's files that its manifest does not list.
bool is_note_suffix(std::string_view suffix) {
  return suffix == Manifest::kSuffix || suffix == Manifest::kErrorsSuffix;
}

}  // namespace

BucketOutput::BucketOutput(const std::string& url, const std::string& temporary_parent,
                           const RunOptions& run)
    : url_(url),
      run_(run),
      remotes_(run),
      dataset_(url, remotes_, run),
      earlier_(dataset_.read_manifest()),
      staging_(temporary_parent.empty() ? temporary_folder() : temporary_parent, url) {
  run.detail(fmt::format("{} is written to {} first", url, local_prefix_));
}

void BucketOutput::keep_apart(const EncodeOptions& job, std::vector<Input>& inputs) {
  const std::string& job_url = job.prefix;
  const auto is_near = [&](const Input& input) { return input.path.starts_with(job_url); };
  if (std::ranges::none_of(inputs, is_near)) return;
  const std::optional<Manifest> written[] = {
      job.shard ? BucketDataset(job_url, remotes_, run_).read_manifest() : earlier_,
      was_uploading() ? earlier_manifest(local_prefix_) : std::nullopt};
  const auto is_written = [&](const std::string& suffix) {
    if (job.shard && is_shard_file(job_url, job_url + suffix)) return true;
    if (suffix == Manifest::kCommitsSuffix) return true;
    return std::ranges::any_of(written, [&](const std::optional<Manifest>& manifest) {
      return manifest && (manifest->find(suffix) != nullptr || is_note_suffix(suffix));
    });
  };
  const bool writes_folder = job.format && is_foreign(*job.format);
  const bool reads_folder = std::ranges::any_of(job.input.paths, [&](const std::string& path) {
    return path == job_url || path == job_url + '/';
  });

  std::erase_if(inputs, [&](const Input& input) {
    if (!is_near(input)) return false;
    const std::string suffix = input.path.substr(job_url.size());
    const bool is_in_folder = suffix.starts_with('/');
    const bool is_own = is_written(suffix);
    if (is_own && input.in_folder && !(is_in_folder && reads_folder)) return true;
    const bool is_needed = is_in_folder
                               ? writes_folder && (reads_folder || is_foreign_suffix(suffix))
                               : is_output_suffix(suffix) || is_note_suffix(suffix);
    if (is_own || is_needed)
      throw UsageError("the output would overwrite the input {}; choose another name", input.path);
    return false;
  });
}

bool BucketOutput::was_uploading() const {
  return status_of(upload_mark_) && holds_dataset(local_prefix_);
}

void BucketOutput::check_can_replace(DatasetFormat format, bool forces) const {
  dataset_.check_can_replace(format, forces || was_uploading());
}

void BucketOutput::fetch_earlier() {
  assert(earlier_);
  if (was_uploading()) return;
  if (const std::optional<Manifest> copy = earlier_manifest(local_prefix_)) {
    if (copy->dump() == earlier_->dump()) return;
    staging_.clear();
  }
  try {
    dataset_.download(local_prefix_);
    has_fetched_ = true;
  } catch (const Error& error) {
    staging_.clear();
    run_.warn(fmt::format("--update copies nothing: {}", error.what()));
  }
}

void BucketOutput::drop_earlier() const {
  const bool can_resume =
      status_of(local_prefix_ + std::string(Publisher::kCheckpoint)).has_value();
  if (has_fetched_ && !can_resume) staging_.clear();
}

void BucketOutput::deliver(const Manifest& manifest, bool may_empty) const {
  const bool had_ids = earlier_ && earlier_->counts["tokens"] != Json(0);
  if (had_ids && manifest.counts["documents"] == Json(0) && !may_empty) {
    staging_.clear();
    refuse_to_empty(url_);
  }
  File::created(upload_mark_);
  try {
    dataset_.upload(local_prefix_, manifest);
  } catch (const Error& error) {
    throw IoError("{}; the dataset waits at {}, and the same command uploads it", error.what(),
                  local_prefix_);
  }
  staging_.clear();
}

}  // namespace tokmill
