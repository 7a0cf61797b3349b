#include "formats/base/bytes.hpp"
#include "formats/dataset/checkpoint.hpp"
#include "formats/dataset/dictionary.hpp"
#include "lib/dataset/statistics.hpp"
#include "lib/pipeline/position.hpp"
#include "lib/pipeline/token_batch.hpp"
#include "lib/pipeline/tokenizer_source.hpp"
#include "lib/transform/verify.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {

/// The first byte chooses the file's name. A tokenizer that loads must also work.
void tokenizers(std::string_view bytes) {
  if (bytes.empty()) return;
  constexpr const char* kNames[] = {"tokenizer.json", "a.model", "a.tiktoken", "vocab.txt"};
  const size_t kind = uint8_t(bytes[0]) % std::size(kNames);
  const TokenizerSource source(scratch_file(kNames[kind], bytes.substr(1)),
                               kind == 2 ? "\\S+|\\s+" : "");
  const Buffer<char> text(std::string_view(" The ab, abc 12\n\u4E2D\u00E9  <s>x"));
  Buffer<TokenId> ids;
  Buffer<Offsets> offsets;
  PlainEncoder(source.tokenizer(), SpecialTokens::kMatch)
      .encode(view(text), Start::kDocument, ids, &offsets);
  require(offsets.size() == ids.size(), "each id has a span");
  for (const TokenId id : ids)
    require(id < source.tokenizer().vocabulary_size(), "ids are in range");
  std::string decoded;
  source.tokenizer().decode(ids, decoded);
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
