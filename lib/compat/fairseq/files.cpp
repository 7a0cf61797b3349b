#include "lib/compat/fairseq/files.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/corpus/remote_inputs.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/encode/dataset_job.hpp"
#include "lib/io/remote/url.hpp"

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

std::vector<FairseqSplit> splits_of(const FairseqOptions& options) {
  std::vector<FairseqSplit> splits;
  if (!options.train_prefix.empty()) splits.push_back({"train", options.train_prefix});
  for (auto [name, prefixes] : {FairseqSplit{"valid", options.valid_prefixes},
                                FairseqSplit{"test", options.test_prefixes}}) {
    for (size_t i = 0, at = 0; !prefixes.empty() && at <= prefixes.size(); ++i) {
      const size_t end = std::min(prefixes.find(',', at), prefixes.size());
      splits.push_back({i == 0 ? name : name + std::to_string(i), prefixes.substr(at, end - at)});
      at = end + 1;
    }
  }
  return splits;
}

const std::shared_ptr<const RemoteFile>& FairseqInputs::find_remote(const std::string& url) {
  if (!found_.contains(url)) found_.emplace(url, remotes_.find(url));
  return found_[url];
}

std::optional<std::string> FairseqInputs::find(const std::string& path) {
  const auto exists = [this](const std::string& name) {
    return is_url(name) ? find_remote(name) != nullptr : status_of(name).has_value();
  };
  return exists(path) ? path : find_compressed(path, exists);
}

Input FairseqInputs::open(const std::string& path) {
  const std::string found = find(path).value_or(path);
  if (is_url(found) && find_remote(found) == nullptr)
    throw Error("{}: there is no such file", without_secrets(found));
  if (is_url(found)) return remote_input(find_remote(found));
  const auto status = status_of(found);
  if (!status) throw_errno(found, "open");
  if (status->is_folder) throw Error("{}: is a folder, not a text file", found);
  return {found, *status};
}

InputOptions line_options(const FairseqOptions& options) {
  return {.format = InputFormat::kText,
          .encoding = options.encoding,
          .python_lines = true,
          .keep_empty = true,
          .max_record = options.max_record,
          .chunk_size = options.chunk_size};
}

Publisher& FairseqOutputs::start(const std::string& prefix, Publisher::Options options) {
  // Without languages, the target's files replace the source's.
  publishers_.remove_if([&](const Publisher& earlier) { return earlier.prefix() == prefix; });
  return publishers_.emplace_back(prefix, std::move(options), run_);
}

TokenCounts FairseqOutputs::write_lines(
    const Input& input, const std::string& prefix, IdType type,
    const std::function<std::unique_ptr<IdSource>()>& make_source, const Json& source_identity) {
  const bool lazy = options_.implementation != FairseqOptions::Implementation::kMmap;
  const DatasetShape shape = lazy ? DatasetShape{DatasetFormat::kLazy, IdType::kInt32}
                                  : DatasetShape{DatasetFormat::kFairseq, type};
  Publisher& publisher = start(prefix, dataset_publishing(prefix, Publisher::sparing(inputs_)));
  DatasetJob job{.tokens = {.framing = {.type = shape.type}, .make_source = make_source},
                 .shape = shape,
                 .publishers = {&publisher},
                 .options = Json::Object{{"dictionary", source_identity}, {"lazy", lazy}},
                 .may_empty = options_.force};
  if (!options_.encoding.empty()) job.options.set("encoding", options_.encoding);
  if (lazy) job.tokens.make_source = [&] { return std::make_unique<Biased>(make_source()); };
  TokenCounts counts;
  write_datasets(job, line_options(options_), {&input, 1}, run_, [&](WrittenDatasets written) {
    counts = std::move(written.counts);
    publisher.close_files();  // publish() does the rest, for all the files together.
  });
  return counts;
}

void FairseqOutputs::write_file(const std::string& path, Publisher::Role role,
                                const std::function<void(OutputFile&)>& write) {
  Publisher& publisher = start(path, {.guard = Publisher::sparing(inputs_), .waits = true});
  write(publisher.create("", role));
  publisher.close_files();
}

void FairseqOutputs::publish() {
  std::vector<Publisher*> all;
  for (Publisher& publisher : publishers_) all.push_back(&publisher);
  Publisher::publish_together(all);
}

void FairseqOutputs::give_up() {
  for (Publisher& publisher : publishers_) publisher.give_up();
}

}  // namespace tokmill
