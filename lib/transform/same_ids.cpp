#include "lib/transform/same_ids.hpp"

#include <filesystem>
#include <map>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

/// With all that was chosen beside its name, since that may be the only difference.
std::string describe_tokenizer(const Json& tokenizer) {
  std::string words = tokenizer["name"].string_or("?");
  for (const char* key : {"rules", "pattern", "special"}) {
    if (tokenizer.contains(key)) words += fmt::format(" ({} {})", key, tokenizer[key].dump());
  }
  return words;
}

void compare_manifests(std::span<const StoredDataset> datasets, const RunOptions& run) {
  const StoredDataset* first = nullptr;
  const StoredDataset* other_ends = nullptr;
  const StoredDataset* other_release = nullptr;
  for (const StoredDataset& dataset : datasets) {
    if (!dataset.manifest || dataset.manifest->tokenizer.is_null()) continue;
    if (first == nullptr) first = &dataset;
    const Manifest& a = *first->manifest;
    const Manifest& b = *dataset.manifest;
    if (a.tokenizer["fingerprint"] != b.tokenizer["fingerprint"]) {
      const std::string one = describe_tokenizer(a.tokenizer);
      const std::string other = describe_tokenizer(b.tokenizer);
      throw Error(
          "{} was made with the tokenizer {}, and {} with another, {}; if their ids mean the same, "
          "pass --force",
          first->prefix, one, dataset.prefix,
          one != other ? other : "since its files, or what tokmill makes of them, have changed");
    }
    if (a.options["bos"] != b.options["bos"] || a.options["eos"] != b.options["eos"])
      other_ends = &dataset;
    if (a.rules_revision != b.rules_revision) other_release = &dataset;
  }
  if (other_ends != nullptr)
    run.warn(
        fmt::format("{} and {} differ in their BOS or EOS", first->prefix, other_ends->prefix));
  if (other_release != nullptr) {
    run.warn(fmt::format("{} and {} were made by releases that give some texts different ids",
                         first->prefix, other_release->prefix));
  }
}

/// Where fairseq-preprocess puts the dictionary of data-bin/train.de-en.de, or of data-bin/train.
std::string dictionary_of(const fs::path& prefix) {
  const fs::path own = prefix.parent_path() / ("dict" + prefix.extension().native() + ".txt");
  return status_of(own) ? own : prefix.parent_path() / "dict.txt";
}

/// Of the words in their order, which is all that gives them ids. Without the file, only its path
/// can tell.
uint64_t identify_dictionary(const std::string& path) {
  if (!status_of(path)) return hash_bytes(absolute_path(path));
  uint64_t hash = 0;
  for_each_line(view(read_file(path)), [&](std::string_view line, size_t /*number*/) {
    hash = hash_bytes(line.substr(0, line.find(' ')), hash);
  });
  return hash;
}

void compare_dictionaries(std::span<const StoredDataset> datasets, const RunOptions& run) {
  std::map<std::string, uint64_t> identities;  // By path.
  const StoredDataset* first = nullptr;
  for (const StoredDataset& dataset : datasets) {
    const DatasetFormat format = dataset.layout.format;
    const bool is_fairseq = is_fairseqs(format);
    if (!is_fairseq || (dataset.manifest && !dataset.manifest->tokenizer.is_null())) continue;
    if (first == nullptr) first = &dataset;
    const std::string path = dictionary_of(dataset.prefix);
    if (!identities.contains(path)) identities[path] = identify_dictionary(path);
    if (identities[path] == identities[dictionary_of(first->prefix)]) continue;
    run.warn(fmt::format(
        "{} and {} do not seem to have one dictionary, so their ids may mean different words; "
        "make both with fairseq-preprocess --srcdict FILE, and check with decode --dict FILE",
        first->prefix, dataset.prefix));
    return;
  }
}

}  // namespace

void check_same_ids(std::span<const StoredDataset> datasets, const RunOptions& run) {
  compare_manifests(datasets, run);
  compare_dictionaries(datasets, run);
}

}  // namespace tokmill
