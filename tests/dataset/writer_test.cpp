#include "lib/dataset/writer.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

std::string plain_index(const IndexLayout& layout, const std::vector<uint64_t>& lengths,
                        const std::vector<uint64_t>& firsts) {
  const bool lazy = layout.format == DatasetFormat::kLazy;
  std::string file = layout.header();
  for (uint64_t i = 0; lazy && i <= lengths.size(); ++i) append_value(file, i);
  for (size_t i = 0; !lazy && i < lengths.size(); ++i) append_value(file, uint32_t(lengths[i]));
  uint64_t offset = 0;
  for (const uint64_t length : lengths) {
    append_value(file, offset);
    offset += lazy ? length : length * size_of(layout.type);
  }
  if (lazy) append_value(file, offset);
  if (lazy) file += bytes_of(lengths);
  if (layout.format == DatasetFormat::kMegatron) file += bytes_of(firsts);
  return file;
}

uint64_t value_at(const std::string& file, uint64_t offset) {
  return load<uint64_t>(&file[offset]);
}

}  // namespace

TEST_CASE("offsets past 4 GiB and overlong documents are indexed right", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(folder / "d", {}, {});
  IndexWriter index(publisher, "", DatasetFormat::kMegatron, IdType::kInt32);
  constexpr uint64_t kLongest = INT32_MAX;
  std::vector<uint64_t> ends{0};
  for (const uint64_t length : {uint64_t{3}, 2 * kLongest + 5, kLongest, uint64_t{1}})
    ends.push_back(ends.back() + 4 * length);
  index.add_documents(ends);
  const Checksum sum = index.finish();
  publisher.publish();

  const std::string file = folder.read("d.idx");
  const IndexLayout layout = IndexLayout::parse(file, file.size());
  CHECK(sum == Checksum::of(file));
  REQUIRE(layout.sequences == 6);
  REQUIRE(layout.documents == 4);
  CHECK(value_at(file, layout.offsets_at() + 5 * sizeof(uint64_t)) == 4 * (3 * kLongest + 8));
  const uint64_t firsts[] = {0, 1, 4, 5, 6};
  for (size_t i = 0; i < 5; ++i) CHECK(value_at(file, layout.documents_at() + 8 * i) == firsts[i]);
}

TEST_CASE("fairseq's index refuses a document that it cannot hold", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(folder / "d", {}, {});
  IndexWriter index(publisher, "", DatasetFormat::kFairseq, IdType::kUint16);
  index.add_sequence(INT32_MAX);
  CHECK_THROWS_AS(index.add_sequence(uint64_t{INT32_MAX} + 1), Error);
}

TEST_CASE("an index made in batches and on several threads is that of a plain loop", "[dataset]") {
  constexpr size_t kSizes[] = {0, 1, 32767, 32768, 32769, 65536, 100000};
  test::Random random(4);
  for (const DatasetFormat format :
       {DatasetFormat::kMegatron, DatasetFormat::kFairseq, DatasetFormat::kLazy}) {
    for (size_t round = 0; round < 2 * std::size(kSizes); ++round) {
      const size_t documents = kSizes[round / 2];
      const size_t odds_of_odd_document = round % 2 == 0 ? 20000 : 2;
      const test::Folder folder;
      Publisher publisher(folder / "d", {}, {});
      DatasetWriter writer(publisher, "", {format, IdType::kUint16});
      PackedBatch batch;
      const auto send = [&] {
        batch.seal();
        writer.place(batch);
        writer.write(batch);
        batch.clear();
      };
      std::vector<uint64_t> lengths;
      std::vector<uint64_t> firsts{0};
      while (firsts.size() <= documents) {
        const bool odd = format == DatasetFormat::kMegatron && random.one_in(odds_of_odd_document);
        for (size_t sequences = odd ? random.below(4) : 1; sequences > 0; --sequences) {
          for (size_t ids = lengths.emplace_back(random.below(5)); ids > 0; --ids) {
            batch.bytes.append(std::string_view("id"));
            if (random.one_in(3000)) send();
          }
          batch.sequence_ends.push_back(batch.bytes.size());
        }
        batch.document_ends.push_back(uint32_t(batch.sequence_ends.size()));
        firsts.push_back(lengths.size());
      }
      send();
      const Checksum sum = writer.index()->finish(3);
      publisher.publish();

      const std::string expected =
          plain_index({format, IdType::kUint16, lengths.size(), documents}, lengths, firsts);
      INFO(name_of(format) << ", round " << round);
      REQUIRE(bool(folder.read("d.idx") == expected));
      REQUIRE(sum == Checksum::of(expected));
    }
  }
}

TEST_CASE("a late write of a discarded document does not land on its successor", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(folder / "d", {}, {});
  DatasetWriter writer(publisher, "", {DatasetFormat::kFairseq, IdType::kUint8});
  PackedBatch batches[2];
  for (const std::string_view bytes : {"abXXXXXX", "cd"}) {
    PackedBatch& batch = batches[bytes == "cd"];
    batch.bytes.append(bytes);
    batch.sequence_ends.push_back(2);
    batch.document_ends.push_back(1);
    batch.discards_open_document = bytes == "cd";
    batch.seal();
    writer.place(batch);
  }
  writer.write(batches[1]);
  writer.write(batches[0]);
  std::vector<Manifest::Output> outputs;
  writer.finish(outputs);
  publisher.publish();
  CHECK(folder.read("d.bin") == "abcd");
  CHECK(outputs[0].crc32 == Checksum::of("abcd").crc32);
}

TEST_CASE("two runs cannot hold one prefix", "[dataset]") {
  const test::Folder folder;
  std::optional<Publisher> first(std::in_place, folder / "d", Publisher::Options(), RunOptions());
  CHECK_THROWS_AS(Publisher(folder / "d", {}, {}), Error);
  first.reset();
  CHECK_NOTHROW(Publisher(folder / "d", {}, {}));
}

TEST_CASE("a layer may hold bytes", "[dataset]") {
  const test::Folder folder;
  const Layer layer{"marks", IdType::kUint8};
  const DatasetShape shape{GENERATE(DatasetFormat::kMegatron, DatasetFormat::kFairseq),
                           IdType::kInt32};
  Publisher publisher(folder / "d", {}, {});
  DatasetWriter writer(publisher, layer.stem(), shape.of(layer));
  PackedBatch batch;
  batch.bytes.append(std::string_view("\1\2\xFF"));
  batch.sequence_ends.append({{1, 3}});
  batch.document_ends.append({{1, 2}});
  batch.seal();
  writer.place(batch);
  writer.write(batch);
  std::vector<Manifest::Output> outputs;
  writer.finish(outputs);
  publisher.publish();

  DatasetReader reader(folder / "d.marks");
  std::vector<std::vector<int64_t>> sequences;
  reader.for_each_sequence(0, reader.layout().sequences, [&](DatasetReader::Sequence sequence) {
    reader.read_ids(sequence, sequences.emplace_back());
  });
  CHECK(sequences == std::vector<std::vector<int64_t>>{{1}, {2, 255}});
}
