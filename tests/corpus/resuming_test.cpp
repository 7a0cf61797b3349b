#include "lib/corpus/serial_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;

namespace {

std::string tar_member(const std::string& name, const std::string& contents) {
  std::string header(512, '\0');
  header.replace(0, name.size(), name);
  header.replace(100, 7, "0000644");
  header.replace(124, 11, fmt::format("{:011o}", contents.size()));
  header.replace(148, 9, "        0");
  unsigned sum = 0;
  for (const char byte : header) sum += uint8_t(byte);
  header.replace(148, 7, fmt::format("{:06o}", sum) + '\0');
  return header + contents + std::string((512 - contents.size() % 512) % 512, '\0');
}

std::string tar_end() { return std::string(1024, '\0'); }

struct Stop {
  ReadPoint point;
  size_t texts_before;
};

std::vector<std::string> read_from(const InputOptions& options, const Input& input, ReadPoint start,
                                   std::vector<Stop>& stops) {
  std::vector<std::string> texts;
  SerialReader reader(options, {&input, 1}, start);
  for (DocumentBatch batch; reader.next(batch);) {
    for (const TextPart& part : batch.parts) texts.emplace_back(part.text);
    if (const auto point = batch.next_point()) stops.push_back({*point, texts.size()});
  }
  return texts;
}

}  // namespace

TEST_CASE("an archive can be resumed from every place that it offers", "[corpus]") {
  const std::string wet = "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 1\r\n\r\nw\r\n\r\n";
  const std::string inner = tar_member("a.txt",
                                       "\xEF\xBB\xBF"
                                       "a\nb\n") +
                            tar_member("none.txt", "") + tar_end();
  const test::Folder folder;
  const std::string path = folder.write(
      "in.tar",
      tar_member("README", "note") + tar_member("c.jsonl", "{\"text\":\"c\"}\n{\"text\":\"d\"}") +
          tar_member("inner.tar", inner) + tar_member("e.csv", "text\ne\nf\n") +
          tar_member("w.wet", wet + wet) + tar_member("g.json", R"(["g", "h"])") + tar_end());
  const Input input{path, *status_of(path)};
  const InputOptions options{.chunk_size = 1};
  std::vector<Stop> stops;
  const std::vector<std::string> whole = read_from(options, input, {}, stops);
  REQUIRE(whole == std::vector<std::string>{"c", "d", "a", "b", "e", "f", "w", "w", "g", "h"});
  REQUIRE(stops.size() >= whole.size());
  for (const Stop& stop : stops) {
    std::vector<Stop> ignored;
    CHECK(read_from(options, input, stop.point, ignored) ==
          std::vector(whole.begin() + ptrdiff_t(stop.texts_before), whole.end()));
  }
}
