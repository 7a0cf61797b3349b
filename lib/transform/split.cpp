#include "lib/transform/split.hpp"

#include <cmath>

#include "lib/transform/document_reader.hpp"
#include "lib/transform/new_dataset.hpp"

namespace tokmill {

std::string split_prefix(const std::string& prefix, const std::string& name) {
  return prefix + (prefix.ends_with('/') ? "" : ".") + name;
}

std::vector<Manifest> split(const TransformOptions& options, std::span<const SplitShare> shares,
                            uint64_t seed, const RunOptions& run) {
  const StoredDataset source = open_source(options.source, true);
  Json ratios = Json::Object{};
  std::vector<double> ends;
  for (const auto& [name, weight] : shares) {
    ratios.set(name, weight);
    ends.push_back(weight + (ends.empty() ? 0 : ends.back()));
  }
  std::deque<NewDataset> outputs;
  for (const SplitShare& share : shares) {
    outputs.emplace_back(split_prefix(options.prefix, share.name), std::span(&source, 1),
                         shape_of(source), source.stems,
                         Json::Object{{"command", "split"},
                                      {"name", share.name},
                                      {"ratios", ratios},
                                      {"seed", describe_seed(seed)}});
  }
  const RunOptions quiet;
  std::deque<DocumentReader> readers;
  for (const std::string& stem : source.stems)
    readers.emplace_back(source.layer(stem), stem.empty() ? run : quiet);

  while (readers[0].next()) {
    const double point = std::ldexp(double(readers[0].hash(seed) >> 11), -53) * ends.back();
    NewDataset& output =
        outputs[size_t(std::upper_bound(ends.begin(), ends.end() - 1, point) - ends.begin())];
    for (size_t i = 0; i < readers.size(); ++i) {
      if (i == 0 || readers[i].next()) readers[i].copy_to(output.layer(i));
    }
  }

  std::vector<Manifest> manifests;
  std::vector<std::reference_wrapper<Publisher>> publishers;
  for (NewDataset& output : outputs) {
    output.finish();
    manifests.push_back(output.manifest());
    publishers.emplace_back(output.publisher());
  }
  publish_together(publishers);  // An old split beside a new one could share documents with it.
  return manifests;
}

}  // namespace tokmill
