#pragma once

#include <mutex>

#include "lib/io/remote/aws_settings.hpp"
#include "lib/io/remote/remote_file.hpp"

namespace tokmill {

/// Of S3, or of a store that speaks its protocol.
class Bucket final : public Service {
 public:
  /// One page of ListObjectsV2.
  struct Page {
    struct Object {
      std::string key;
      uint64_t size = 0;
      std::string etag;
    };

    std::vector<Object> objects;
    std::string next;  ///< Empty for the last.

    /// Throws an Error if it is no such page.
    static Page parse(std::string_view xml);
  };

  /// The s3://BUCKET/ that a URL starts with. Throws a UsageError if it has none.
  static std::string root_of(std::string_view url);

  Bucket(const std::string& root, const RunOptions& run);

  std::shared_ptr<const RemoteFile> find(const std::string& key) override;
  RemoteFiles list(const std::string& start) override;

  void put(const std::string& key, const HttpBody& body);
  /// The same, unless there is such an object.
  void put_if_absent(const std::string& key, const HttpBody& body);
  /// It need not be there.
  void remove(const std::string& key);

  /// Whether the answer says that the bucket is there, and the object is not.
  static bool lacks_object(const HttpResponse& response);
  /// For a request about an object. The `query` is as sign_for_s3() needs it.
  static std::string target(const std::string& key, const std::string& query = "");

 private:
  HttpResponse send_authorized(HttpRequest request) override;
  std::string explain(const HttpResponse& refusal) override;
  std::shared_ptr<const RemoteFile> make_file(const Page::Object& object);
  HttpRequest address_and_sign(HttpRequest request);
  bool learn_from(const HttpResponse& refusal);

  std::string name_;
  std::mutex mutex_;  // For the next three.
  AwsSettings settings_ = AwsSettings::find();
  AwsCredentials credentials_ = AwsCredentials::find();
  std::time_t credentials_found_ = std::time(nullptr);
};

}  // namespace tokmill
