#include "lib/encode/encode.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/dataset/foreign_names.hpp"
#include "lib/corpus/remote_inputs.hpp"
#include "lib/corpus/sparing.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/encode/bucket_output.hpp"
#include "lib/encode/chat_job.hpp"
#include "lib/encode/dataset_job.hpp"
#include "lib/encode/encode_settings.hpp"
#include "lib/encode/given_ids.hpp"
#include "lib/encode/input_accounts.hpp"
#include "lib/encode/shared_commits.hpp"
#include "lib/encode/up_to_date.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/sinks/export.hpp"

namespace tokmill {
namespace {

/// Only `merge` can tell whether the whole corpus lacks a field.
void note_unseen_fields(const InputOptions& reading, const CorpusCounts& counts, Json& shard) {
  if (counts.fields_seen.records == 0) return;
  const std::vector<std::string> unseen = reading.fields.names_beyond(counts.fields_seen.fields);
  shard.set("unseen_fields", Json::Array(unseen.begin(), unseen.end()));
}

class EncodeRun {
 public:
  EncodeRun(EncodeOptions options, const RunOptions& run)
      : options_(std::move(options)), run_(run) {
    check_prefix(options_.prefix);
    options_.origins |= !options_.input.fields.kept.empty();
    options_.input.needs_records |= options_.tokens.is_chat || options_.tokens.has_ids;
    result_.prefix = options_.shard ? options_.shard->name(options_.prefix) : options_.prefix;
    if (is_url(result_.prefix)) bucket_.emplace(result_.prefix, options_.temporary_folder, run);
    local_prefix_ = bucket_ ? bucket_->local_prefix() : result_.prefix;
  }

  EncodeResult run() {
    find_inputs();
    if (!inputs_.empty()) recognize_ids(options_.input, inputs_.front(), options_.tokens);
    check_format(options_, options_.format.value_or(DatasetFormat::kMegatron));
    TokenizerSource source(options_.tokens.tokenizer, run_);
    const DatasetJob job = plan_job(source);
    std::vector<std::string> also_read = source.all_paths();
    also_read.insert(also_read.end(),
                     {options_.input.files_from, options_.tokens.chat.template_path});
    const Publisher::Guard guard = sparing_also(inputs_, also_read);
    if (bucket_) {
      bring_bucket_up_to_date(job, guard);
    } else {
      bring_disk_up_to_date(job, guard);
    }
    return std::move(result_);
  }

 private:
  /// The whole job's, without what it or its other shards have written among them.
  void find_inputs() {
    refuse_to_read_own_folder();
    list_at_agreed_commits();
    if (bucket_) bucket_->keep_apart(options_, inputs_);
    if (options_.shard && !bucket_) {
      const std::string job_prefix = absolute_path(options_.prefix);
      std::erase_if(inputs_, [&](const Input& input) {
        return input.in_folder && is_shard_file(job_prefix, absolute_path(input.path));
      });
      leave_out_files_of(options_.prefix);
      // Merging the shards will write these.
      for (const std::string& suffix : dataset_suffixes(options_.prefix))
        refuse_to_overwrite(inputs_, options_.prefix + suffix);
    }
    leave_out_files_of(local_prefix_);
    if (options_.comparison == Comparison::kContent) hash_contents(inputs_, run_.threads);
  }

  /// A dataset in it would be left out as the job's own, and so be replaced unread.
  void refuse_to_read_own_folder() const {
    const std::optional<FileStatus> folder = status_of(options_.prefix);
    if (!folder || !folder->is_folder) return;
    const bool writes_there = options_.format && is_foreign(*options_.format);
    const bool clears = std::ranges::any_of(dataset_suffixes(options_.prefix), is_foreign_suffix);
    if (!writes_there && !clears) return;
    for (const std::string& pattern : options_.input.paths) {
      for (const std::string& path : expand_glob(pattern)) {
        if (!status_of(path).value_or(FileStatus()).same_file(*folder)) continue;
        throw UsageError("the output {} would overwrite the input {}; choose another name",
                         options_.prefix, path);
      }
    }
  }

  void list_at_agreed_commits() {
    Commits& pinned = options_.input.commits;
    const bool keeps_commit = run_.checkpoints && !options_.force && !options_.shard;
    if (keeps_commit) pinned = commits_of_checkpoint(local_prefix_);
    inputs_ = list_inputs(options_.input, run_);
    const Commits newest = commits_of(inputs_);
    if (!options_.shard || newest.empty()) return;
    pinned = agree_on_commits(options_.prefix, options_.shard->count, newest, run_);
    if (pinned != newest) inputs_ = list_inputs(options_.input, run_);
  }

  void leave_out_files_of(const std::string& prefix) {
    const bool has_run = status_of(prefix + std::string(Manifest::kSuffix)).has_value();
    leave_out_own_files(prefix, dataset_suffixes(prefix), has_run, inputs_);
  }

  std::vector<std::string> keys_for(std::span<const Input> inputs) const {
    return keys_of(inputs, options_.origins || options_.input.on_error != OnError::kFail);
  }

  /// Also fills in all of the manifest that is known beforehand.
  DatasetJob plan_job(TokenizerSource& source) {
    const DatasetFormat format = options_.format.value_or(DatasetFormat::kMegatron);
    const Tokenizer& tokenizer = source.tokenizer();
    TokenizeJob job{.framing = resolve_framing(options_.tokens, source),
                    .tokenizer = &tokenizer,
                    .special_tokens = options_.tokens.special_tokens};
    const Json chat = options_.tokens.is_chat
                          ? adapt_to_chat(options_.tokens, source, job, options_.input, run_)
                          : Json();
    if (options_.tokens.has_ids) adapt_to_ids(job, options_.input);
    job.is_shard = options_.shard && options_.shard->count > 1;
    job.framing.offsets = options_.offsets;
    job.framing.type = choose_id_type(format, tokenizer.vocabulary_size(), options_.type);
    DatasetShape shape{format, job.framing.type, options_.ids_per_file};
    shape.check();
    if (job.framing.stride > 0 && !has_sequences(format))
      run_.warn(
          "this format does not keep windows apart, so --stride repeats ids within the stream");
    if (format == DatasetFormat::kFairseq && !source.is_dictionary())
      run_.warn(std::string(kNotFairseqIds));

    Manifest& manifest = result_.manifest;
    manifest = {source.describe(),
                describe_options(options_, inputs_, shape, job.framing, tokenizer),
                describe_inputs(inputs_)};
    if (!chat.is_null()) manifest.options.set("chat", chat);
    if (options_.comparison == Comparison::kContent && have_versions(inputs_))
      manifest.contents = fingerprint_of(join(keys_for(inputs_), " "));
    if (options_.shard) {
      manifest.shard = options_.shard->describe(inputs_, manifest.tokenizer, manifest.options);
      shape = shape_of_shard(shape, manifest.shard, run_);
      shape.describe(manifest.options);
    }
    return {.tokens = job,
            .shape = shape,
            .lists_bad_records = true,
            .may_empty = options_.force || options_.shard.has_value(),
            .forces = options_.force};
  }

  /// Why no earlier dataset can be of any use, whatever it was made of. Empty if it may be.
  std::string find_reason_to_ignore(const std::optional<Manifest>& earlier) const {
    if (options_.force) return "--force was given";
    if (!are_all_files(inputs_)) return "a pipe may give other text each time";
    if (!have_versions(inputs_)) return "a server does not tell whether its file has changed";
    return earlier ? "" : "it has no manifest that can be read";
  }

  void bring_bucket_up_to_date(const DatasetJob& job, const Publisher::Guard& guard) {
    const std::optional<Manifest>& earlier = bucket_->earlier();
    if (find_reason_to_ignore(earlier).empty() &&
        find_changes(*earlier, result_.manifest).empty() && bucket_->has_earlier_files()) {
      result_.manifest = *earlier;
      result_.up_to_date = true;
      return;
    }
    bucket_->check_can_replace(job.shape.format, options_.force);
    if (can_update(earlier)) bucket_->fetch_earlier();
    try {
      bring_disk_up_to_date(job, guard);
    } catch (const Error&) {
      bucket_->drop_earlier();
      throw;
    }
    bucket_->deliver(result_.manifest, job.may_empty);
    result_.up_to_date = false;
  }

  void bring_disk_up_to_date(const DatasetJob& job, const Publisher::Guard& guard) {
    std::optional<Manifest> earlier = earlier_manifest(local_prefix_);
    std::string reason = find_reason_to_ignore(earlier);
    if (reason.empty()) reason = find_outdated(local_prefix_, *earlier, result_.manifest);
    result_.up_to_date = reason.empty();
    if (result_.up_to_date) {
      result_.manifest = std::move(*earlier);
    } else {
      if (holds_dataset(local_prefix_))
        run_.detail(fmt::format("{} is rebuilt, since {}", result_.prefix, reason));
      write(job, guard);
    }
    remove_leftovers(local_prefix_, guard, run_);
  }

  void tell_of_no_update(std::string_view reason) const {
    run_.note(fmt::format("--update copies nothing, since {}", reason));
  }

  bool can_update(const std::optional<Manifest>& earlier) const {
    if (!options_.updates || !earlier) return false;
    std::string reason = find_reason_to_ignore(earlier);
    if (reason.empty()) reason = find_unfit_for_update(*earlier, result_.manifest);
    if (!reason.empty()) tell_of_no_update(reason);
    return reason.empty();
  }

  /// Null unless there is one to copy from.
  std::unique_ptr<EarlierDataset> open_earlier() const {
    if (!options_.updates) return nullptr;
    try {
      if (!can_update(earlier_manifest(local_prefix_))) return nullptr;
      return std::make_unique<EarlierDataset>(local_prefix_, run_.threads);
    } catch (const Error& error) {
      tell_of_no_update(error.what());
      return nullptr;
    }
  }

  /// Completes the manifest.
  void write(DatasetJob job, const Publisher::Guard& guard) {
    Manifest& manifest = result_.manifest;
    Publisher publisher(local_prefix_, dataset_publishing(local_prefix_, guard), run_);
    job.publishers = {&publisher};
    job.tokenizer = manifest.tokenizer["fingerprint"];
    job.options = manifest.options;
    job.options.set("shard", manifest.shard);
    if (!manifest.contents.empty()) job.options.set("contents", manifest.contents);
    const std::vector<Input> own = options_.shard
                                       ? take_shard(options_.input, inputs_, *options_.shard)
                                       : std::vector<Input>();
    const std::span<const Input> inputs = options_.shard ? own : inputs_;

    std::vector<std::string> names;
    if (options_.origins) {
      for (const Input& input : inputs) names.push_back(input.name());
      job.tokens.framing.origins = names;
    }
    const std::unique_ptr<EarlierDataset> earlier = open_earlier();
    std::optional<InputAccounts> accounts;
    if (have_versions(inputs_))
      job.tokens.accounts =
          &accounts.emplace(keys_for(inputs), earlier.get(), options_.input.fields.is_used());

    const DatasetShape shape = job.shape;
    std::vector<Layer> layers{kIdsLayer};
    if (job.tokens.framing.has_mask) layers.push_back(kMaskLayer);

    write_datasets(std::move(job), options_.input, inputs, run_, [&](WrittenDatasets written) {
      WrittenDatasets::Dataset& dataset = written.datasets.front();
      // Megatron's index divides a sequence that is too long for it.
      if (dataset.layout) written.counts.sequences = dataset.layout->sequences;
      result_.resumed_bytes = written.counts.resumed_bytes;
      result_.copied_files = accounts ? accounts->copied_files() : 0;
      manifest.counts = written.counts.to_json();
      if (accounts) manifest.by_input = accounts->table().to_json();
      if (options_.shard) note_unseen_fields(options_.input, written.counts.corpus, manifest.shard);
      manifest.outputs = std::move(dataset.files);
      export_staged(publisher, shape, layers, manifest, run_);
      publisher.create(Manifest::kSuffix, Publisher::Role::kManifest).write_at(0, manifest.dump());
      publisher.publish();
    });
  }

  EncodeOptions options_;
  const RunOptions& run_;
  EncodeResult result_;
  std::optional<BucketOutput> bucket_;
  std::string local_prefix_;
  std::vector<Input> inputs_;
};

}  // namespace

EncodeResult encode(EncodeOptions options, const RunOptions& run) {
  return EncodeRun(std::move(options), run).run();
}

}  // namespace tokmill
