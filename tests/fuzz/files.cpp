#include "formats/base/bytes.hpp"
#include "formats/dataset/checkpoint.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "lib/dataset/statistics.hpp"
#include "lib/io/output_lock.hpp"
#include "lib/learn/phrase_lists.hpp"
#include "lib/pipeline/position.hpp"
#include "lib/transform/verify.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {

void phrase_lists(std::string_view bytes) {
  const std::string path = scratch_file("phrases.txt", bytes);
  const bool is_scored = classify_phrase_file(path) == PhraseFile::kScored;
  read_phrase_list(path, is_scored,
                   [](std::string_view phrase) { require(!phrase.empty(), "a phrase has words"); });
}

void locks(std::string_view bytes) {
  std::string prefix = scratch_file("dataset.lock", bytes);
  prefix.resize(prefix.size() - OutputLock::kSuffix.size());
  const OutputLock lock(prefix, false, {});
}

void indexes(std::string_view bytes) {
  scratch_file("dataset.bin", std::string(bytes.size() % 2 == 0 ? 6 : 64, '\1'));
  DatasetReader dataset(scratch_file("dataset.idx", bytes));
  require(dataset.layout().file_size() == bytes.size(), "the layout fits the file");
  if (bytes[bytes.size() - 8] % 4 != 3) verify(StoredDataset(dataset.prefix()), 1000, {});
  LengthStatistics(dataset).histogram();
  std::vector<int64_t> ids;
  dataset.for_each_sequence(0, dataset.layout().sequences,
                            [&](auto sequence) { dataset.read_ids(sequence, ids); });
}

void dictionaries(std::string_view bytes) {
  Dictionary dictionary({});
  dictionary.add_file(bytes);
  if (bytes.find("#fairseq:overwrite") != bytes.npos) return;  // The mark is not written back.
  Dictionary again({});
  again.add_file(dictionary.dump());
  require(again.dump() == dictionary.dump(), "a dictionary reads back as it was written");
}

/// And manifests. The bytes get their hash, or nothing would pass that check.
void checkpoints(std::string_view bytes) {
  if (bytes.starts_with('M')) {
    const Manifest manifest = Manifest::parse(bytes.substr(1));
    const auto same = [](const Manifest::Output& a, const Manifest::Output& b) {
      return a.suffix == b.suffix && a.size == b.size && a.crc32 == b.crc32;
    };
    const auto outputs = Manifest::parse(manifest.dump()).outputs;
    return require(std::equal(outputs.begin(), outputs.end(), manifest.outputs.begin(),
                              manifest.outputs.end(), same),
                   "a manifest's outputs read back");
  }
  const std::string text = std::string(bytes) + '\n' + fingerprint_of(bytes) + '\n';
  const Checkpoint checkpoint = Checkpoint::parse(bytes.ends_with('\n') ? bytes : text);
  const Json position = CorpusPosition::from_json(checkpoint.state.at("position")).to_json();
  const Checkpoint again = Checkpoint::parse(Checkpoint{checkpoint.job, position}.dump());
  require(again.state == position, "a checkpoint reads back as it was written");
}

}  // namespace tokmill::fuzz
