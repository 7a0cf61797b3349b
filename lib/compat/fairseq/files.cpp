#include "lib/compat/fairseq_files.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/pipeline/checkpoints.hpp"

namespace tokmill {
namespace {

/// Lazy datasets store each id plus one.
class Biased final : public IdSource {
 public:
  explicit Biased(std::unique_ptr<IdSource> source) : source_(std::move(source)) {}

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    source_->encode(batch, out);
    for (TokenId& id : out.ids) ++id;
  }

 private:
  std::unique_ptr<IdSource> source_;
};

}  // namespace

std::string with_language(const std::string& stem, const std::string& language) {
  return language.empty() ? stem : stem + '.' + language;
}

std::string language_name(const std::string& language) {
  return language.empty() ? "None" : language;
}

std::string language_pair(const FairseqOptions& options) {
  return language_name(options.source.language) + '-' + language_name(options.target.language);
}

std::string in_folder(const FairseqOptions& options, const std::string& name) {
  return std::filesystem::path(options.folder) / name;
}

std::string dataset_prefix(const FairseqOptions& options, const std::string& split,
                           const std::string& language) {
  if (language.empty() && options.only_source) return in_folder(options, split);
  return in_folder(options, with_language(split + '.' + language_pair(options), language));
}

std::optional<std::string> find_input(const std::string& path) {
  return status_of(path) ? path : find_compressed(path);
}

Input open_input(const std::string& path) {
  const std::string found = find_input(path).value_or(path);
  const auto status = status_of(found);
  if (!status) throw_errno(found, "open");
  if (status->is_folder) throw Error("{}: is a folder, not a text file", found);
  return {found, *status};
}

InputOptions line_options(const FairseqOptions& options) {
  return {.format = InputFormat::kText,
          .python_lines = true,
          .keep_empty = true,
          .max_record = InputOptions::kRecordLimit,
          .shard_size = options.shard_size};
}

Publisher& FairseqOutputs::start(const std::string& prefix, bool waits) {
  // Without languages, the target's files replace the source's.
  publishers_.remove_if([&](const Publisher& earlier) { return earlier.prefix() == prefix; });
  return publishers_.emplace_back(real_file_system(), prefix, waits);
}

TokenCounts FairseqOutputs::write_lines(
    const Input& input, const std::string& prefix, IdType type,
    const std::function<std::unique_ptr<IdSource>()>& make_source, const Json& source_identity,
    const RunOptions& run) {
  const bool lazy = options_.implementation != FairseqOptions::Implementation::kMmap;
  TokenizeJob job{.framing = {.type = lazy ? IdType::kInt32 : type}, .make_source = make_source};
  if (lazy) job.make_source = [&] { return std::make_unique<Biased>(make_source()); };
  refuse_to_overwrite({&input, 1}, {prefix + ".bin", prefix + ".idx"});
  Publisher& publisher = start(prefix, false);
  publisher.retire(Manifest::kSuffix);
  DatasetWriter writer(publisher, "",
                       {lazy ? DatasetFormat::kLazy : DatasetFormat::kFairseq, job.framing.type});
  job.columns = {{&writer}};
  Checkpoints checkpoints({&publisher}, {&input, 1}, {},
                          Json::Object{{"dictionary", source_identity}, {"lazy", lazy}}, run);
  job.checkpoints = &checkpoints;
  TokenCounts counts;
  checkpoints.guard([&] {
    counts = tokenize(job, line_options(options_), {&input, 1}, run);
    std::vector<Manifest::Output> unlisted;
    writer.finish(unlisted);
    publisher.close_files();
  });
  return counts;
}

void FairseqOutputs::write_file(const std::string& path,
                                const std::function<void(OutputFile&)>& write) {
  Publisher& publisher = start(path, true);
  write(publisher.create("", Publisher::Role::kData));
  publisher.close_files();
}

void FairseqOutputs::keep_for_resuming() {
  for (Publisher& publisher : publishers_) publisher.keep_for_resuming();
}

}  // namespace tokmill
