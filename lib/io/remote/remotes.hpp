#pragma once

#include "lib/io/remote/bucket.hpp"
#include "lib/io/remote/hub_dataset.hpp"

namespace tokmill {

/// Finds what URLs name, as paths would on a disk.
class Remotes {
 public:
  struct Match {
    std::string folder;  ///< With a last slash. Empty if it is one file.
    RemoteFiles files;   ///< All at any depth, in the byte order of their names.
  };

  /// A dataset on the hub that is among the `pinned` is read at that commit.
  explicit Remotes(const RunOptions& run, Commits pinned = {})
      : run_(run), pinned_(std::move(pinned)) {}

  /// Null if there is no such file.
  std::shared_ptr<const RemoteFile> find(const std::string& url);

  /// For each URL, its file, its folder, or those that it matches as a glob, in order. Throws an
  /// Error for one that names nothing.
  std::vector<std::vector<Match>> expand(std::span<const std::string> urls);

  /// Throws a UsageError if it is no URL of S3.
  Bucket& bucket_of(const std::string& url);

 private:
  Service& service_of(const std::string& url);

  const RunOptions& run_;
  Commits pinned_;
  std::map<std::string, std::shared_ptr<Service>> services_;  // By root.
};

}  // namespace tokmill
