#pragma once

#include "lib/corpus/sharding.hpp"
#include "lib/transform/curate/duplicate_search.hpp"

namespace tokmill {

/// One machine's part in the steps of a DuplicateSearch. It signs and judges a range of the
/// documents, and matches a range of the keys. Between them, records go through files in
/// PREFIX.dedup, whose names hold a hash of the job, so that no other job's are ever read.
class DedupStages {
 public:
  /// `settings` is all else that bears on the result.
  DedupStages(const std::string& prefix, Shard shard, const SourceSet& sources,
              const DuplicateSearch& search, const Json& settings, const MemoryBudget& budget,
              const RunOptions& run);

  const std::string& folder() const { return folder_; }
  const std::string& job() const { return job_; }
  DocumentRange range() const;

  void sign(const DatasetText* text) const;
  /// These two throw an Error if a shard has not finished the stage before.
  void match() const;
  SortedFile<Duplicate> judge() const;

 private:
  std::string prefix_for(uint64_t index) const;
  std::vector<std::string> find_all(std::string_view suffix, std::string_view stage) const;
  Publisher open_publisher() const;
  uint64_t share_of_documents() const { return sources_.documents() / shard_.count + 1; }

  std::string folder_;
  Shard shard_;
  const SourceSet& sources_;
  const DuplicateSearch& search_;
  MemoryBudget budget_;
  const RunOptions& run_;
  std::string job_;
  std::vector<uint64_t> first_documents_;  // By shard, like the next.
  std::vector<uint64_t> first_keys_;
};

}  // namespace tokmill
