#include "lib/transform/shuffle.hpp"

#include "lib/transform/document_reader.hpp"
#include "lib/transform/new_dataset.hpp"
#include "lib/transform/record_sorter.hpp"

namespace tokmill {
namespace {

/// Output `index` of Vigna's SplitMix64. No two indexes give the same.
uint64_t split_mix(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// Sorts the documents by random keys. A record is a count of sequences, their lengths and their
/// ids. A large document is cheap to fetch from anywhere, so its record is a mark and its extent.
void shuffle_layer(DocumentReader& reader, uint64_t seed, const MemoryBudget& budget,
                   DatasetWriter& writer) {
  constexpr uint32_t kElsewhere = UINT32_MAX;
  RecordSorter sorter(budget);
  for (uint64_t number = 0; reader.next(); ++number) {
    const uint64_t key = split_mix(split_mix(seed, 0), number);
    const uint32_t count = reader.is_held() ? uint32_t(reader.lengths().size()) : kElsewhere;
    if (reader.is_held()) {
      sorter.add(key, {bytes_of_value(count), bytes_of(reader.lengths()), reader.bytes()});
    } else {
      sorter.add(key, {bytes_of_value(count), bytes_of_value(reader.extent())});
    }
  }
  std::vector<uint32_t> lengths;
  sorter.drain([&](uint64_t /*key*/, std::string_view record) {
    const auto count = take_value<uint32_t>(record);
    if (count == kElsewhere) return reader.copy_to(writer, take_value<DocumentExtent>(record));
    lengths.resize(count);
    for (uint32_t& length : lengths) length = take_value<uint32_t>(record);
    writer.add_document(lengths, record);
  });
}

}  // namespace

Manifest shuffle(const TransformOptions& options, uint64_t seed, const RunOptions& run) {
  const StoredDataset source = open_source(options.source, true);
  NewDataset output(options.prefix, {&source, 1}, shape_of(source), source.stems,
                    Json::Object{{"command", "shuffle"}, {"seed", describe_seed(seed)}});
  const MemoryBudget budget = options.memory.beside(options.prefix);
  output.layer(0).on_progress = [&](uint64_t done) { run.progress(done, source.parts[0].size); };
  for (size_t i = 0; i < source.stems.size(); ++i) {
    DocumentReader reader(source.layer(source.stems[i]), run);
    shuffle_layer(reader, seed, budget, output.layer(i));
  }
  return output.publish();
}

}  // namespace tokmill
