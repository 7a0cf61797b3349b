#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/json.hpp"
#include "formats/dataset/index.hpp"

namespace tokmill {

/// PREFIX.manifest.json: how a dataset was made, and what it should hold.
struct Manifest {
  static constexpr std::string_view kSuffix = ".manifest.json";
  /// Of the list of bad records, which lies beside it.
  static constexpr std::string_view kErrorsSuffix = ".errors.jsonl";
  /// Of the list of what `dedup` or `decontaminate` has removed.
  static constexpr std::string_view kRemovedSuffix = ".removed.jsonl";
  /// Of the note by which the shards of a job agree on the commits that they read.
  static constexpr std::string_view kCommitsSuffix = ".commits.json";
  static constexpr uint64_t kFormatVersion = 1;
  /// Rises with each release that gives other ids for some text, tokenizer or option. What an
  /// earlier one made still opens, but is neither up to date nor resumed.
  static constexpr uint64_t kRulesRevision = 2;

  struct Output {
    std::string suffix;  ///< What follows the prefix in the file's name.
    uint64_t size = 0;
    uint32_t crc32 = 0;
  };

  Json tokenizer;
  Json options;
  Json inputs;
  Json counts;
  std::vector<Output> outputs;
  Json shard;                                ///< Null unless it is one.
  Json::Array steps;                         ///< What was done to it since it was encoded.
  uint64_t rules_revision = kRulesRevision;  ///< By which it was encoded.
  std::string contents;  ///< A fingerprint of the inputs' bytes, if that was asked for.
  Json by_input;         ///< An InputTable, unless an input had no version, or there are steps.

  /// Whether its last step has left that list.
  bool lists_removed() const { return !steps.empty() && steps.back().contains("listed_in"); }
  /// Null if there is no such output.
  const Output* find(std::string_view suffix) const;

  std::string dump() const;
  /// Throws an Error if the text is no manifest, or one of a later format.
  static Manifest parse(std::string_view text);
};

DatasetFormat format_of(const Manifest& manifest);

/// A manifest's list of inputs. A corpus may have millions of files, so one entry, with
/// "more_files", stands for all past the first thousand.
class InputList {
 public:
  /// Takes the entry of a file, or one that stands for several.
  void add(const Json& entry);
  Json to_json() const;

 private:
  static constexpr size_t kMostListed = 1000;

  Json::Array listed_;
  uint64_t others_ = 0;
  uint64_t hash_ = 0;  // Of the others.
};

/// A hash of what tells whether the inputs have changed: their paths, sizes and times of
/// modification.
std::string fingerprint_of_inputs(const Json& inputs);

}  // namespace tokmill
