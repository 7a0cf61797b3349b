#include "lib/transform/curate/duplicate_search.hpp"

#include "lib/encode/encode.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

namespace tokmill {
namespace {

TEST_CASE("documents whose hashes collide are duplicates only if their ids are equal", "[curate]") {
  const size_t size = GENERATE(3, 200000);
  const test::Folder folder;
  std::string lines;
  for (const char* end : {"a\n", "b\n", "b\n", "cc\n", "a\n"})
    lines += std::string(size, 'x') + end;
  const std::string input = folder.write("in.txt", lines);
  const RunOptions run;
  encode({.input = {.paths = {input}}, .tokens = {.tokenizer = {"bytes"}}, .prefix = input + "-d"},
         run);
  const SourceSet sources({StoredDataset(input + "-d")}, false, run);
  const DuplicateSearch search(sources, std::nullopt, run);
  const MemoryBudget budget{.folder = temporary_folder()};
  RecordSorter keys(budget, 1, {});
  RecordSorter colliding(budget, 1, {});
  RecordSorter pairs(budget, 1, {});
  SortedFile<Duplicate> found(budget.folder);

  search.sign({0, 5}, nullptr, nullptr, keys);
  keys.drain([&](Seat& /*seat*/) {
    return [&](const RecordSorter::Batch& batch) {
      for (const auto& [key, bytes] : batch.records) colliding.feeder(0).add({2, key.minor}, bytes);
    };
  });
  search.match(colliding, pairs);
  search.judge(pairs, {}, found);

  SortedFile<Duplicate>::Reader reader(found);
  REQUIRE(found.size() == 2);
  CHECK(reader.find(2)->earlier == 1);
  CHECK(reader.find(4)->earlier == 0);
}

}  // namespace
}  // namespace tokmill
