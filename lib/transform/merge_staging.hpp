#pragma once

#include "lib/dataset/bucket_dataset.hpp"
#include "lib/dataset/stored_dataset.hpp"

namespace tokmill {

/// Lets `merge` work on the disk, though its sources or its output are in S3.
class MergeStaging {
 public:
  MergeStaging(const std::string& output, const std::string& temporary_parent,
               const RunOptions& run);
  MergeStaging(const MergeStaging&) = delete;
  MergeStaging& operator=(const MergeStaging&) = delete;
  ~MergeStaging();

  /// Downloads the datasets that a URL stands for, by the rules of find_prefixes().
  std::vector<StoredDataset> fetch(const std::string& pattern);

  const std::string& local_output() const { return local_output_; }
  /// Does nothing for an output on the disk.
  void deliver(const Manifest& manifest, bool forces);

  /// The message, with URLs in place of the names of copies.
  std::string with_urls(std::string message) const;

 private:
  std::vector<std::string> find_datasets(const std::string& pattern);

  std::string output_;
  const RunOptions& run_;
  Remotes remotes_;
  std::optional<BucketDataset> remote_output_;
  std::optional<Manifest> earlier_;
  StagingFolder folder_;
  std::string local_output_;
  std::map<std::string, std::string> local_jobs_;  // By URL, both without the name of a shard.
};

}  // namespace tokmill
