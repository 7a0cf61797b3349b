#include "lib/compat/megatron.hpp"

#include <glob.h>

#include <deque>

#include "formats/base/error.hpp"
#include "lib/pipeline/checkpoints.hpp"

namespace tokmill {
namespace {

/// The paths that a glob matches, in byte order, or else the pattern itself.
std::vector<std::string> expand(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths{pattern};
  if (!status_of(pattern) && glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

MegatronResult megatron_preprocess(const MegatronOptions& options, const RunOptions& run) {
  InputOptions reading{.paths = expand(options.input),
                       .needs_records = true,
                       .keep_empty = true,
                       .max_record = InputOptions::kRecordLimit,
                       .shard_size = options.shard_size};
  if (!options.keys.empty()) reading.keys.clear();
  for (const std::string& key : options.keys) {
    if (std::count(reading.keys.begin(), reading.keys.end(), key) == 0) reading.keys.push_back(key);
  }
  if (reading.keys.size() > UINT8_MAX)
    throw UsageError("--json-keys takes at most {} keys", UINT8_MAX);
  const std::vector<Input> inputs = list_inputs(reading);
  MegatronTokenizer tokenizer(options.tokenizer, run);
  TokenizeJob job = tokenizer.job(options.append_eod);

  std::vector<std::string> prefixes;
  std::deque<Publisher> publishers;
  std::deque<DatasetWriter> writers;
  job.columns.clear();
  for (const std::string& key : reading.keys) {
    const std::string& prefix =
        prefixes.emplace_back(fmt::format("{}_{}_document", options.output_prefix, key));
    refuse_to_overwrite(inputs, {prefix + ".bin", prefix + ".idx"});
    publishers.emplace_back(real_file_system(), prefix).retire(Manifest::kSuffix);
    job.columns.push_back({&writers.emplace_back(
        publishers.back(), "", DatasetShape{DatasetFormat::kMegatron, job.framing.type})});
  }
  std::vector<Publisher*> all(publishers.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = &publishers[i];
  MegatronResult result{.ends = tokenizer.describe(job.framing)};
  Checkpoints checkpoints(
      all, inputs, tokenizer.fingerprint(job.framing),
      Json::Object{{"json_keys", Json::Array(reading.keys.begin(), reading.keys.end())},
                   {"append_eod", options.append_eod}},
      run);
  job.checkpoints = &checkpoints;
  checkpoints.guard([&] {
    result.counts = tokenize(job, reading, inputs, run);
    for (size_t i = 0; i < writers.size(); ++i) {
      std::vector<Manifest::Output> unlisted;
      writers[i].finish(unlisted);
      result.datasets.push_back({prefixes[i], writers[i].index()->layout(), writers[i].ids()});
    }
    publish_together(publishers);
  });
  return result;
}

}  // namespace tokmill
