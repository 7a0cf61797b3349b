#include "lib/compat/megatron/preprocess.hpp"

#include <deque>

#include "formats/base/error.hpp"
#include "lib/corpus/sparing.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/encode/dataset_job.hpp"

namespace tokmill {

MegatronResult megatron_preprocess(const MegatronOptions& options, const RunOptions& run) {
  InputOptions reading{.paths = {options.input},
                       .needs_records = true,
                       .keep_empty = true,
                       .max_record = options.max_record,
                       .chunk_size = options.chunk_size};
  if (!options.keys.empty()) reading.keys.clear();
  for (const std::string& key : options.keys) {
    if (std::count(reading.keys.begin(), reading.keys.end(), key) == 0) reading.keys.push_back(key);
  }
  if (reading.keys.size() > UINT8_MAX)
    throw UsageError("--json-keys takes at most {} keys", UINT8_MAX);
  const std::vector<Input> inputs = list_inputs(reading, run);
  MegatronTokenizer tokenizer(options.tokenizer, run);
  DatasetJob job{.tokens = tokenizer.job(options.append_eod), .may_empty = options.force};
  const Framing& framing = job.tokens.framing;
  job.shape = {DatasetFormat::kMegatron, framing.type};
  job.tokenizer = tokenizer.fingerprint(framing);
  job.options = Json::Object{{"json_keys", Json::Array(reading.keys.begin(), reading.keys.end())},
                             {"append_eod", options.append_eod}};

  const Publisher::Guard guard = sparing_also(inputs, tokenizer.all_paths());
  std::deque<Publisher> publishers;
  for (const std::string& key : reading.keys) {
    const std::string prefix = fmt::format("{}_{}_document", options.output_prefix, key);
    job.publishers.push_back(
        &publishers.emplace_back(prefix, dataset_publishing(prefix, guard), run));
  }

  MegatronResult result{.ends = tokenizer.describe(framing)};
  write_datasets(job, reading, inputs, run, [&](WrittenDatasets written) {
    result.counts = std::move(written.counts);
    for (size_t i = 0; i < publishers.size(); ++i) {
      const WrittenDatasets::Dataset& dataset = written.datasets[i];
      result.datasets.push_back({publishers[i].prefix(), *dataset.layout, dataset.ids});
    }
    Publisher::publish_together(job.publishers);
  });
  return result;
}

}  // namespace tokmill
