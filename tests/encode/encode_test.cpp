#include "lib/encode/encode.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/dataset/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/faulty_file_system.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

using Strings = std::vector<std::string>;

/// The sequences of a dataset made with the `bytes` tokenizer.
Strings sequences_of(const std::string& prefix) {
  DatasetReader dataset(prefix);
  Strings sequences;
  std::vector<int64_t> ids;
  dataset.for_each_sequence(0, dataset.layout().sequences, [&](auto sequence) {
    dataset.read_ids(sequence, ids);
    sequences.emplace_back(ids.begin(), ids.end());
  });
  return sequences;
}

/// What the options say that the documents of a text are, read in one go.
Strings documents_of(const std::string& text, const InputOptions& options) {
  Strings documents;
  if (options.unit == DocumentUnit::kFile) {
    documents = {text};
  } else {
    const std::string separator = options.separator.empty() ? "\n" : options.separator;
    std::string ending;  // Of the line before, within a paragraph.
    for (size_t at = 0, end = 0; at < text.size(); at = end + separator.size()) {
      end = std::min(text.find(separator, at), text.size());
      std::string record = text.substr(at, end - at);
      const bool crlf = options.separator.empty() && end < text.size() && record.ends_with('\r');
      if (crlf) record.pop_back();
      if (options.unit != DocumentUnit::kParagraph || (ending.empty() && !record.empty())) {
        documents.push_back(record);
      } else if (!record.empty()) {
        documents.back() += ending + record;
      }
      ending = record.empty() ? "" : crlf ? "\r\n" : "\n";
    }
  }
  for (std::string& document : documents) {
    if (options.on_error == OnError::kReplace) document = utf8::repair(document);
  }
  std::erase_if(documents, [&](const std::string& document) {
    return (document.empty() && !options.keep_empty) ||
           utf8::find_invalid(document) != document.npos;
  });
  return documents;
}

}  // namespace

TEST_CASE("documents do not depend on chunks or threads", "[encode]") {
  constexpr std::string_view kFragments[] = {"\n", "\n", "\r\n", "\r",     "=",
                                             "==", "a",  "bc ",  "\u4E2D", "\u2028"};
  test::Random random(9);
  const test::Folder folder;
  for (int round = 0; round < 1200; ++round) {
    std::string text = random.mix(kFragments, 60);
    EncodeOptions options{
        .tokens = {.tokenizer = {"bytes"}}, .prefix = folder / "d", .force = true};
    InputOptions& input = options.input;
    input.unit = DocumentUnit(random.below(4));
    if (input.unit == DocumentUnit::kSeparated)
      input.separator = random.pick(Strings{"=", "==", "\n=\n", "=a="});
    input.keep_empty = random.one_in(2);
    input.on_error = OnError(random.below(3));
    for (size_t n = input.on_error == OnError::kFail ? 0 : random.below(4); n > 0; --n) {
      text.insert(random.below(text.size() + 1), "\x8E");
    }
    input.chunk_size = 1 + random.below(random.one_in(2) ? 6 : 100);
    input.paths = {folder.write("in.txt", (random.one_in(4) ? "\uFEFF" : "") + text)};
    INFO("round " << round << ": " << printable(text));
    test::FaultyFileSystem unsynced;
    const EncodeResult result =
        encode(options, {.threads = 1 + unsigned(random.below(4)), .file_system = &unsynced});
    const Strings expected = documents_of(text, input);
    REQUIRE(sequences_of(options.prefix) == expected);
    REQUIRE(result.manifest.counts["documents"].count() == expected.size());
    REQUIRE(result.manifest.counts["tokens"].count() == join(expected, "").size());
    REQUIRE(result.manifest.outputs[0].crc32 == Checksum::of(folder.read("d.bin")).crc32);
  }
}
