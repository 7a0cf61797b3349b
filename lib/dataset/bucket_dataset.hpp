#pragma once

#include <set>

#include "formats/dataset/manifest.hpp"
#include "lib/io/remote/remotes.hpp"

namespace tokmill {

/// A dataset at s3://BUCKET/PREFIX. Jobs work on a copy on the disk.
class BucketDataset {
 public:
  /// Throws a UsageError if the URL is no such prefix.
  BucketDataset(const std::string& url, Remotes& remotes, const RunOptions& run);

  /// Nothing if there is none, or if it cannot be understood.
  std::optional<Manifest> read_manifest() const;
  /// Whether all its files are there, with their sizes.
  bool has_files(const Manifest& manifest) const;

  /// Throws an Error if a file is missing or does not have the manifest's checksum.
  void download(const std::string& local_prefix) const;
  /// Throws an Error if no dataset may be written, or unless it `forces`, if one in that format
  /// would replace another program's files.
  void check_can_replace(DatasetFormat format, bool forces) const;
  /// Replaces the dataset. After any failure the bucket has the old one, the new one, or neither an
  /// index nor a manifest.
  void upload(const std::string& local_prefix, const Manifest& manifest) const;

 private:
  std::shared_ptr<const RemoteFile> find(std::string_view suffix) const;
  std::set<std::string> list_suffixes() const;
  std::vector<std::string> find_layers(const std::set<std::string>& suffixes) const;

  Bucket& bucket_;
  std::string key_;
  const RunOptions& run_;
};

/// Where the copies for one output lie. The same output always gets the same folder, so that a job
/// can resume there.
class StagingFolder {
 public:
  StagingFolder(const std::string& parent, const std::string& output);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  /// Removes it if it is empty.
  ~StagingFolder();

  std::string prefix(std::string_view name) const { return path_ + '/' + std::string(name); }
  void clear() const;

 private:
  std::string path_;
};

}  // namespace tokmill
