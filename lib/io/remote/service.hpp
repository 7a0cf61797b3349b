#pragma once

#include <memory>

#include "lib/io/remote/retries.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

class RemoteFile;
using RemoteFiles = std::vector<std::shared_ptr<const RemoteFile>>;

/// Somewhere that has files: a bucket, one commit of a dataset on the hub, or the web. A file's
/// *key* is its URL without the service's root. Safe from several threads.
class Service : public std::enable_shared_from_this<Service> {
 public:
  Service(std::string root, const RunOptions& run);
  virtual ~Service() = default;

  const std::string& root() const { return root_; }
  std::string key_of(const std::string& url) const {
    return url.substr(std::min(root_.size(), url.size()));
  }
  const Retries::Policy& retry_policy() const { return policy_; }

  /// Null if there is no such file, or if only listing could tell.
  virtual std::shared_ptr<const RemoteFile> find(const std::string& key) = 0;
  /// Those whose keys start so, in any order.
  virtual RemoteFiles list(const std::string& start) = 0;

  /// Where to ask for the ranges of the file at that URL. It makes at most one try.
  virtual std::string locate(const std::string& url, const std::atomic<bool>* /*stop*/) {
    return url;
  }

  /// One try. Throws a PassingError for a status that may pass.
  HttpResponse send(HttpRequest request);
  /// With retries. Any error starts with the `name`.
  HttpResponse ask(const std::string& name, const HttpRequest& request);
  /// The same, for a request that has to succeed.
  HttpResponse demand(const std::string& name, const HttpRequest& request);
  /// Throws an IoError that says what the answer means, and what to do.
  [[noreturn]] void refuse(const std::string& name, const HttpResponse& response);

 private:
  /// Adds what proves who is asking.
  virtual HttpResponse send_authorized(HttpRequest request) = 0;
  /// Empty if there is no more to say than the status.
  virtual std::string explain(const HttpResponse& refusal) = 0;

  std::string root_;
  Retries::Policy policy_;
  double idle_seconds_;
};

/// Its keys are whole URLs. It cannot list.
std::shared_ptr<Service> web_service(const RunOptions& run);

}  // namespace tokmill
