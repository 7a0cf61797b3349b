#pragma once

#include "lib/corpus/inputs.hpp"
#include "lib/dataset/bucket_dataset.hpp"
#include "lib/encode/encode.hpp"

namespace tokmill {

/// An output of `encode` in S3, and the place on the disk where it is written first.
class BucketOutput {
 public:
  /// Fails at once if the bucket cannot be reached.
  BucketOutput(const std::string& url, const std::string& temporary_parent, const RunOptions& run);

  const std::string& local_prefix() const { return local_prefix_; }
  /// Of what the bucket has.
  const std::optional<Manifest>& earlier() const { return earlier_; }
  bool has_earlier_files() const { return dataset_.has_files(*earlier_); }

  /// Leaves out what this job or its shards have written into a folder that it reads. Throws a
  /// UsageError if an output would replace an input.
  void keep_apart(const EncodeOptions& job, std::vector<Input>& inputs);
  /// As BucketDataset::check_can_replace().
  void check_can_replace(DatasetFormat format, bool forces) const;
  /// Copies the earlier dataset to the disk, unless a run that has failed has left that or a newer
  /// one.
  void fetch_earlier();
  /// Removes that copy after a failure, unless a later run needs it to resume.
  void drop_earlier() const;
  /// Uploads what is on the disk, and then removes that.
  void deliver(const Manifest& manifest, bool may_empty) const;

 private:
  /// Whether the disk has a new dataset whose upload broke off.
  bool was_uploading() const;

  std::string url_;
  const RunOptions& run_;
  Remotes remotes_;
  BucketDataset dataset_;
  std::optional<Manifest> earlier_;
  StagingFolder staging_;
  std::string local_prefix_ = staging_.prefix("dataset");
  std::string upload_mark_ = staging_.prefix("uploading");
  bool has_fetched_ = false;
};

}  // namespace tokmill
