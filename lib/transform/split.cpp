#include "lib/transform/split.hpp"

#include <set>

#include "lib/transform/plan.hpp"

namespace tokmill {
namespace {

/// The steps in a dataset's history that are splits with this seed.
std::vector<Json> earlier_splits(const StoredDataset& source, uint64_t seed) {
  std::vector<Json> splits;
  if (!source.manifest) return splits;
  for (const Json& step : source.manifest->steps) {
    if (step["command"] == Json("split") && step["seed"] == describe_seed(seed))
      splits.push_back(step);
  }
  return splits;
}

/// Whether the history has all the parts that were made together with this one.
bool is_undone(const Json& part, std::span<const Json> splits) {
  std::set<std::string> names;
  for (const Json& other : splits) {
    const auto is_same = [&](const char* key) { return other[key] == part[key]; };
    if (is_same("sources") && is_same("ratios") && is_same("earlier_splits"))
      names.insert(other.at("name").string());
  }
  return names.size() == part.at("ratios").object().size();
}

/// A part of an earlier split holds only documents whose hashes lay in one range, so the same hash
/// would not divide them again. Each round has a hash of its own. Parts that were all merged again
/// keep theirs, or documents that were held out would move into the training set.
uint64_t next_round(std::span<const Json> splits) {
  uint64_t round = 0;
  for (const Json& part : splits) {
    if (!is_undone(part, splits)) round = std::max(round, part["round"].count_or(0) + 1);
  }
  return round;
}

StoredDataset open_guide(const std::string& prefix, const StoredDataset& source) {
  StoredDataset guide = open_source(prefix, true);
  if (guide.layout.documents == source.layout.documents) return guide;
  throw Error(
      "{} has {} documents, but {} has {}, so they are not two sides of one corpus; if lines are "
      "empty, encode both with --keep-empty",
      source.prefix, source.layout.documents, guide.prefix, guide.layout.documents);
}

/// Not of a shard, whose steps must be like those of the others.
std::optional<uint64_t> crc32_of_ids(const StoredDataset& dataset) {
  if (!dataset.manifest || dataset.manifest->outputs.empty()) return std::nullopt;
  if (!dataset.manifest->shard.is_null()) return std::nullopt;
  return dataset.manifest->outputs.front().crc32;
}

/// Goes through the guide beside the source. For one thread.
class GuideHashes {
 public:
  GuideHashes(const DatasetReader& guide, uint64_t seed) : guide_(guide), seed_(seed) {}

  /// For each document of a block in turn.
  uint64_t beside(const Plan::Document& document) {
    const uint64_t number = document.number();
    if (document.index == 0)
      scanner_.emplace(guide_, DocumentRange{number, number + document.block.size()});
    SourceDocument other{guide_};
    scanner_->next(other.extent);
    other.is_held = other.extent.size <= RangeDealer::kMostBytes;
    if (other.is_held)
      other.bytes = guide_.read_bytes(other.extent.offset, other.extent.size, window_);
    return other.hash(seed_);
  }

 private:
  const DatasetReader& guide_;
  uint64_t seed_;
  std::optional<DocumentScanner> scanner_;
  DatasetReader::Window window_;
};

void check_expected(const SplitRule& rule, std::span<NewDataset* const> outputs) {
  for (size_t i = 0; i < rule.expected.size(); ++i) {
    const uint64_t documents = outputs[i]->layer(0).index()->layout().documents;
    if (rule.expected[i].value_or(documents) == documents) continue;
    throw Error("{} has changed since it was divided, so the sides would not match; split it again",
                rule.guide);
  }
}

}  // namespace

std::string split_prefix(const std::string& prefix, const std::string& name) {
  return prefix + (prefix.ends_with('/') ? "" : ".") + name;
}

std::vector<Manifest> split(const TransformOptions& options, const SplitRule& rule,
                            const RunOptions& run) {
  const auto& shares = rule.shares;
  const uint64_t seed = rule.seed;
  const StoredDataset source = open_source(options.source, true);
  const StoredDataset guide = rule.guide.empty() ? source : open_guide(rule.guide, source);
  const DatasetReader guide_reader(guide.prefix);
  std::vector<std::string> also_read = rule.read;
  also_read.push_back(guide_reader.data().name());
  const std::optional<uint64_t> guide_crc32 = crc32_of_ids(guide);
  if (rule.guide_crc32 && guide_crc32 && rule.guide_crc32 != guide_crc32)
    throw Error("{} has changed since it was divided; split it again first", guide.prefix);
  Json ratios = Json::Object{};
  std::vector<double> ends;
  for (const auto& [name, weight] : shares) {
    ratios.set(name, weight);
    ends.push_back(weight + (ends.empty() ? 0 : ends.back()));
  }
  const std::vector<Json> earlier = earlier_splits(guide, seed);
  const uint64_t round = with_place(guide.prefix + std::string(Manifest::kSuffix),
                                    [&] { return next_round(earlier); });
  std::deque<NewDataset> outputs;
  std::vector<NewDataset*> all;
  for (const SplitShare& share : shares) {
    const std::string prefix = split_prefix(options.prefix, share.name);
    if (!options.force) refuse_to_empty_from({&source, 1}, prefix);
    Json step = Json::Object{{"command", "split"},
                             {"name", share.name},
                             {"ratios", ratios},
                             {"seed", describe_seed(seed)}};
    if (!rule.guide.empty()) step.set("like", guide.prefix);
    if (guide_crc32) step.set("divided_by_crc32", *guide_crc32);
    if (round > 0) step.set("round", round);
    // This tells the step from the same one on a dataset that had the same name.
    if (!earlier.empty()) step.set("earlier_splits", earlier.size());
    all.push_back(&outputs.emplace_back(prefix, std::span(&source, 1), shape_of(source),
                                        source.layers, step, run,
                                        Overwriting{.also_read = also_read}));
  }

  const uint64_t hash_seed = round == 0 ? seed : hash_bytes(bytes_of_value(round), seed);
  const auto make_route = [&]() -> Plan::Route {
    return [&, others = std::make_shared<GuideHashes>(guide_reader, hash_seed)](
               const Plan::Document& document, Plan::Routing& routing) {
      const uint64_t hash =
          rule.guide.empty() ? document.ids().hash(hash_seed) : others->beside(document);
      const double point = double(hash >> 11) * 0x1p-53 * ends.back();
      const auto chosen = std::upper_bound(ends.begin(), ends.end() - 1, point);
      routing.destinations.push_back({.output = size_t(chosen - ends.begin())});
    };
  };
  carry_out({make_route}, {&source, 1}, all, options.memory, run);
  check_expected(rule, all);

  std::vector<Manifest> manifests;
  std::vector<Publisher*> publishers;
  for (NewDataset& output : outputs) {
    output.forget_trained_tokens();
    output.finish();
    manifests.push_back(output.manifest());
    publishers.push_back(&output.publisher());
  }
  // An old split beside a new one could share documents with it.
  Publisher::publish_together(publishers);
  return manifests;
}

}  // namespace tokmill
