#include "lib/transform/inspect.hpp"

#include "formats/base/error.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "lib/dataset/stored_dataset.hpp"

namespace tokmill {
namespace {

void count_unknown(DatasetReader& dataset, DictionaryFit& dictionary) {
  std::vector<int64_t> ids;
  DatasetReader::Window window;
  dataset.for_each_sequence(0, dataset.layout().sequences, [&](auto sequence) {
    ids.resize(sequence.length);
    dataset.read_ids(sequence, ids, window);
    for (const int64_t id : ids) {
      if (id < 0 || size_t(id) >= dictionary.symbols) {
        throw Error("{} has {} symbols, but the dataset has the id {}; is it the right dictionary?",
                    dictionary.path, dictionary.symbols, id);
      }
      dictionary.unknown_tokens += id == Dictionary::kUnknown;
    }
  });
}

}  // namespace

Inspection inspect(const std::string& prefix, std::optional<DictionaryFit> dictionary,
                   const RunOptions& run) {
  DatasetReader dataset(prefix);
  Inspection found{.prefix = dataset.prefix(),
                   .layout = dataset.layout(),
                   .data_size = dataset.data_size(),
                   .lengths = LengthStatistics(dataset),
                   .dictionary = std::move(dictionary)};
  const std::string unfinished = describe_unfinished(found.prefix);
  if (!unfinished.empty()) run.warn("this is the earlier dataset: " + unfinished);
  try {
    found.manifest = read_manifest(found.prefix);
  } catch (const Error& error) {
    run.warn(error.what());
  }
  const uint64_t indexed_size = found.lengths.ids() * size_of(found.layout.type);
  if (indexed_size != found.data_size) {
    run.warn(fmt::format("the index accounts for {} of the {} bytes of {}.bin", indexed_size,
                         found.data_size, found.prefix));
  }
  if (found.dictionary) count_unknown(dataset, *found.dictionary);
  return found;
}

}  // namespace tokmill
