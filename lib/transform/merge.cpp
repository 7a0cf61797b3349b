#include "lib/transform/merge.hpp"

#include <atomic>

#include "formats/base/error.hpp"
#include "lib/dataset/document_scanner.hpp"
#include "lib/io/parallel.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/transform/shard_sets.hpp"

namespace tokmill {
namespace {

using Sources = std::span<const StoredDataset>;

void check_same_tokenizer(Sources sources, const RunOptions& run) {
  const StoredDataset* first = nullptr;
  bool has_warned = false;
  for (const StoredDataset& source : sources) {
    if (!source.manifest || source.manifest->tokenizer.is_null()) continue;
    if (first == nullptr) first = &source;
    const Manifest& a = *first->manifest;
    const Manifest& b = *source.manifest;
    if (a.tokenizer["fingerprint"] != b.tokenizer["fingerprint"]) {
      throw Error(
          "{} was made with the tokenizer {}, and {} with another, {}; if their ids mean the same, "
          "pass --force",
          first->prefix, a.tokenizer["name"].string_or("?"), source.prefix,
          b.tokenizer["name"].string_or("?"));
    }
    if ((a.options["bos"] != b.options["bos"] || a.options["eos"] != b.options["eos"]) &&
        !std::exchange(has_warned, true))
      run.warn(fmt::format("{} and {} differ in their BOS or EOS", first->prefix, source.prefix));
  }
}

DatasetShape choose_shape(const MergeOptions& options, Sources sources) {
  const StoredDataset& first = sources[0];
  DatasetShape shape{options.format.value_or(first.layout.format), first.layout.type,
                     options.ids_per_file};
  for (const StoredDataset& source : sources) {
    const auto refuse = [&](auto a, auto b, std::string_view flag) {
      throw Error("{} is {}, but {} is {}; if they belong together, choose with {}", first.prefix,
                  name_of(a), source.prefix, name_of(b), flag);
    };
    if (!options.format && source.layout.format != shape.format)
      refuse(shape.format, source.layout.format, "--format");
    if (!options.format && !options.type && source.layout.type != shape.type)
      refuse(shape.type, source.layout.type, "--dtype");
    if (has_index(shape.format)) check_has_index(source.prefix, source.layout.format);
  }
  if (options.format || options.type) {
    // Without a manifest, the stored types stand for the vocabulary, and each id is checked.
    const bool narrow = std::all_of(sources.begin(), sources.end(),
                                    [](auto& source) { return size_of(source.layout.type) <= 2; });
    const bool trusts_ids = narrow || options.type || shape.format == DatasetFormat::kLlmc;
    const uint64_t known = first.vocabulary_size();
    shape.type = choose_id_type(shape.format,
                                known > 0    ? known
                                : trusts_ids ? 1
                                             : INT32_MAX,
                                options.type);
  }
  if (!options.format && shape.ids_per_file == 0 && first.manifest)
    shape.ids_per_file = first.manifest->options["max_tokens_per_file"].count_or(0);
  shape.check();
  return shape;
}

/// The layers that all have, and that the format can hold.
std::vector<std::string> common_stems(Sources sources, DatasetFormat format,
                                      const RunOptions& run) {
  std::vector<std::string> stems{""};
  for (const std::string_view stem : {StoredDataset::kOffsets, StoredDataset::kBoundaries}) {
    const auto have =
        std::count_if(sources.begin(), sources.end(), [&](const StoredDataset& source) {
          return std::count(source.stems.begin(), source.stems.end(), stem) > 0;
        });
    if (have == std::ssize(sources) && has_index(format)) {
      stems.emplace_back(stem);
    } else if (have > 0) {
      run.warn(fmt::format(
          "the {} are left out, since {}", stem.substr(1),
          has_index(format) ? "not every dataset has them" : "this format has no sequences"));
    }
  }
  return stems;
}

void append_converted(const StoredDataset& source, const StoredDataset::Part& part,
                      DatasetWriter& writer) {
  const IdType from = source.layout.type;
  const IndexLayout to{writer.shape().format, writer.shape().type};
  const size_t from_size = size_of(from);
  const size_t to_size = size_of(to.type);
  const uint64_t highest = highest_value(to.type);
  const File file(part.path);
  Buffer<char> converted;
  Checksum sum;
  read_in_chunks(file, part.offset, part.size, [&](std::string_view stored) {
    converted.resize(stored.size() / from_size * to_size);
    for (size_t i = 0; i < stored.size() / from_size; ++i) {
      const uint64_t id =
          uint64_t(read_id(&stored[i * from_size], from)) - uint64_t(source.layout.id_bias());
      if (id > highest - uint64_t(to.id_bias())) {
        throw Error("{}: the id {} at byte {} does not fit {}", part.path, int64_t(id),
                    part.offset + sum.size + i * from_size, name_of(to.type));
      }
      store(&converted[i * to_size],
            id + uint64_t(to.id_bias()));  // The next id overwrites the excess.
    }
    writer.append(view(converted));
    sum.append(stored);
  });
  check_sum(part, sum);
}

/// Checks it too, also if there is no `index` to append to.
void append_index(const StoredDataset& source, IndexWriter* index) {
  if (!has_index(source.layout.format)) return;
  const DatasetReader reader(source.prefix);
  DocumentScanner scanner(reader);
  if (index == nullptr) return scanner.check_rest();
  const auto add = [&](uint32_t length) { index->add_sequence(length); };
  for (DocumentExtent document; scanner.next(document, add);) index->end_document();
}

void append_ids(const StoredDataset& source, DatasetWriter& writer) {
  source.check_index_sum();
  const IndexLayout to{writer.shape().format, writer.shape().type};
  for (const StoredDataset::Part& part : source.parts) {
    if (source.layout.type == to.type && source.layout.id_bias() == to.id_bias()) {
      writer.append(File(part.path), part.offset, part.size, part.crc32);
    } else {
      append_converted(source, part, writer);
    }
  }
}

void join_error_logs(Sources sources, Publisher& publisher) {
  OutputFile* joined = nullptr;
  uint64_t size = 0;
  for (const StoredDataset& source : sources) {
    const std::string path = source.prefix + std::string(ErrorLog::kSuffix);
    const auto status = status_of(path);
    if (!status || !source.manifest) continue;
    if (joined == nullptr) joined = &publisher.create(ErrorLog::kSuffix, Publisher::Role::kData);
    joined->copy_at(size, File(path), 0, status->size);
    size += status->size;
  }
}

Manifest concatenate(const MergeOptions& options, Sources sources, std::string_view command,
                     bool is_whole_job, const RunOptions& run) {
  const DatasetShape shape = choose_shape(options, sources);
  const std::vector<std::string> stems = common_stems(sources, shape.format, run);
  NewDataset output(options.prefix, sources, shape, stems, Json::Object{{"command", command}});
  uint64_t total = 0;
  for (const StoredDataset& source : sources) total += source.ids() * size_of(shape.type);
  std::atomic<bool> has_bad_index = false;
  output.layer(0).on_progress = [&](uint64_t done) {
    if (has_bad_index) throw Error("stopped");  // The index's own error comes first.
    run.progress(done, total);
  };
  for (size_t i = 0; i < stems.size(); ++i) {
    DatasetWriter& writer = output.layer(i);
    const auto write_index = [&] {
      try {
        for (const StoredDataset& source : sources)
          append_index(source.layer(stems[i]), writer.index());
        if (writer.index() != nullptr) writer.index()->finish(run.threads);
      } catch (const Error&) {
        has_bad_index = true;
        throw;
      }
    };
    const auto write_ids = [&] {
      for (const StoredDataset& source : sources) append_ids(source.layer(stems[i]), writer);
    };
    in_parallel(2, [&](size_t task) { task == 0 ? write_index() : write_ids(); });
  }
  for (const StoredDataset& source : sources) {
    if (shape.format == DatasetFormat::kFairseq &&
        source.layout.documents != source.layout.sequences)
      run.warn(source.prefix +
               ": fairseq's index has no documents, so only its sequences are kept");
  }
  join_error_logs(sources, output.publisher());
  // All the shards of a job make what one run would have, manifest included.
  if (is_whole_job) {
    output.manifest().steps.pop_back();
    output.manifest().inputs = sources[0].manifest->inputs;
    output.manifest().shard = {};
  }
  return output.publish();
}

}  // namespace

Manifest merge(const MergeOptions& options, const RunOptions& run) {
  std::vector<StoredDataset> sources;
  for (const std::string& prefix : find_prefixes(options.paths, options.prefix))
    sources.push_back(open_source(prefix, false));
  if (options.force) return concatenate(options, sources, "merge", false, run);
  check_same_tokenizer(sources, run);
  const bool is_whole_job = order_shards(sources);
  return concatenate(options, sources, "merge", is_whole_job, run);
}

Manifest convert(const MergeOptions& options, const RunOptions& run) {
  const StoredDataset source = open_source(options.paths.at(0), false);
  return concatenate(options, {&source, 1}, "convert", false, run);
}

}  // namespace tokmill
