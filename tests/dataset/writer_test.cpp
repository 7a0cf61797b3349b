#include "lib/dataset/writer.hpp"

#include "formats/base/error.hpp"
#include "lib/dataset/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;

namespace {

std::vector<uint64_t> lengths_in(const DatasetReader& dataset) {
  std::vector<uint64_t> lengths;
  dataset.for_each_sequence(0, dataset.layout().sequences,
                            [&](auto sequence) { lengths.push_back(sequence.length); });
  return lengths;
}

uint64_t value_at(const std::string& file, uint64_t offset) {
  return load<uint64_t>(&file[offset]);
}

}  // namespace

TEST_CASE("offsets past 4 GiB and overlong documents are indexed right", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(real_file_system(), folder / "d");
  IndexWriter index(publisher, "", DatasetFormat::kMegatron, IdType::kInt32, INT32_MAX);
  constexpr uint64_t kLongest = INT32_MAX;
  for (const uint64_t length : {uint64_t{3}, 2 * kLongest + 5, kLongest, uint64_t{1}}) {
    index.add_sequence(length);
    index.end_document();
  }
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
  Publisher publisher(real_file_system(), folder / "d");
  IndexWriter index(publisher, "", DatasetFormat::kFairseq, IdType::kUint16, 10);
  index.add_sequence(10);
  CHECK_THROWS_AS(index.add_sequence(11), Error);
}

TEST_CASE("index arrays that spill to disk come back whole", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(real_file_system(), folder / "d");
  DatasetWriter writer(publisher, "", {DatasetFormat::kMegatron, IdType::kUint8});
  PackedBatch batch;
  std::vector<uint64_t> lengths;
  for (uint32_t document = 0; document < 100000; ++document) {
    for (uint32_t n = document % 3; n > 0; --n) {
      batch.bytes.append(std::string(lengths.emplace_back(document % 5), 'x'));
      batch.sequence_ends.push_back(batch.bytes.size());
    }
    batch.document_ends.push_back(uint32_t(lengths.size()));
  }
  batch.seal();
  writer.place(batch);
  writer.write(batch);
  std::vector<Manifest::Output> outputs;
  writer.finish(outputs);
  publisher.publish();

  const DatasetReader dataset(folder / "d");
  CHECK(lengths_in(dataset) == lengths);
  const std::string file = folder.read("d.idx");
  for (size_t i = 0; i < batch.document_ends.size(); i += 997) {
    REQUIRE(value_at(file, dataset.layout().documents_at() + 8 * (i + 1)) ==
            batch.document_ends[i]);
  }
}

TEST_CASE("a late write of a discarded document does not land on its successor", "[dataset]") {
  const test::Folder folder;
  Publisher publisher(real_file_system(), folder / "d");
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
  std::optional<Publisher> first(std::in_place, real_file_system(), folder / "d");
  CHECK_THROWS_AS(Publisher(real_file_system(), folder / "d"), Error);
  first.reset();
  CHECK_NOTHROW(Publisher(real_file_system(), folder / "d"));
}
