#pragma once

#include "lib/io/remote/bucket.hpp"
#include "lib/os/file.hpp"

namespace tokmill {

/// A file on its way to a bucket. Nothing shows there until finish(), and without that, the bucket
/// is told to forget what it has got.
class Upload {
 public:
  Upload(Bucket& bucket, std::string key, std::string path);
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload();

  /// Throws an Error unless objects of that key may be written. It changes nothing.
  static void check_allowed(Bucket& bucket, const std::string& key);

  uint64_t size() const { return size_; }

  /// Sends all of a large file, over several connections. Tells `on_sent` of each part's size.
  void send_parts(const std::function<void(uint64_t)>& on_sent);
  /// Takes little time.
  void finish();

 private:
  Upload(Bucket& bucket, std::string key) : bucket_(bucket), key_(std::move(key)) {}

  static HttpBody part_of(const File& file, uint64_t offset, uint64_t size);
  void begin();
  std::string query() const;

  Bucket& bucket_;
  std::string key_;
  std::string path_;
  uint64_t size_ = 0;
  std::string id_;  // While one is open.
  std::vector<std::string> etags_;
};

}  // namespace tokmill
