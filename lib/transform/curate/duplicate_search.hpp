#pragma once

#include "lib/sort/record_sorter.hpp"
#include "lib/sort/sorted_file.hpp"
#include "lib/transform/curate/document_text.hpp"
#include "lib/transform/curate/min_hash.hpp"
#include "lib/transform/curate/source_set.hpp"

/// Finds the documents that equal or resemble an earlier one, in three steps with a sort between
/// each and the next. Numbers of documents are those of the SourceSet.
///
///     sign    each document gives *keys*: a hash of its ids, and one for each band of its MinHash
///     match   documents with the same key give *pairs*, at most one for each key of each
///     judge   a document's pairs are tried, from the earliest on
///
/// No step holds anything for each document, and each can be divided among machines.
namespace tokmill {

/// The signature of each document, by its number, in one file or in one for each shard.
struct SignatureFiles {
  std::vector<File> files;
  std::vector<uint64_t> firsts;  ///< The first document of each.

  MinHash::Signature read(uint64_t document) const;
};

struct Duplicate {
  static constexpr double kExact = -1;

  uint64_t key;  ///< Its number.
  uint64_t earlier;
  double similarity;
};

class DuplicateSearch {
 public:
  /// Gets signatures, and where they go in the file of the documents that are being signed.
  using WriteSignatures = std::function<void(uint64_t offset, std::string_view bytes)>;

  /// With a `threshold`, documents that are at least so similar count too.
  DuplicateSearch(const SourceSet& sources, std::optional<double> threshold, const RunOptions& run);

  /// Of the sorters for so many documents.
  RecordSorter::Shape shape_of_keys(uint64_t documents) const;
  RecordSorter::Shape shape_of_pairs(uint64_t documents) const;

  /// Without a threshold, there is no `text` and nothing to `write`.
  void sign(DocumentRange range, const DatasetText* text, const WriteSignatures& write,
            RecordSorter& keys) const;
  void match(RecordSorter& keys, RecordSorter& pairs) const;
  void judge(RecordSorter& pairs, const SignatureFiles& signatures,
             SortedFile<Duplicate>& found) const;

 private:
  std::optional<Duplicate> judge_one(std::span<const RecordSorter::Record> pairs,
                                     const SignatureFiles& signatures) const;

  const SourceSet& sources_;
  std::optional<double> threshold_;
  MinHash::Bands bands_{0, 0};
  const RunOptions& run_;
};

}  // namespace tokmill
