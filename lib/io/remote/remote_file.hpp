#pragma once

#include <mutex>

#include "lib/io/remote/service.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {

/// One version of a file that a service has. Safe from several threads.
class RemoteFile {
 public:
  struct Facts {
    std::string name;  ///< Its URL as users write it, without anything secret.
    std::string url;   ///< As its service takes it.
    std::optional<uint64_t> size;
    bool has_ranges = true;  ///< Then it has a size.
    std::string version;     ///< It changes with the contents. Empty if there is no such thing.
    std::string etag;        ///< What every answer must have, like the next, unless it is empty.
    std::string modified;
    std::string revision;  ///< On the hub: the dataset and the branch that were named,
    std::string commit;    ///< and where that stood.
  };

  RemoteFile(std::shared_ptr<Service> service, Facts facts, std::string redirected_to = "")
      : service_(std::move(service)),
        facts_(std::move(facts)),
        location_(std::move(redirected_to)) {}

  const Facts& facts() const { return facts_; }
  const std::string& name() const { return facts_.name; }

  /// Gives the bytes from `begin` to `end`, or to the file's end, in order. After a failure it goes
  /// on from where that came. Throws an IoError if one lasts, and an Error if the file has changed.
  void fetch(uint64_t begin, uint64_t end, const std::function<void(std::string_view)>& take,
             const std::atomic<bool>* stop = nullptr) const;
  std::string read_all() const;

 private:
  class Fetch;

  std::string locate(const std::atomic<bool>* stop) const;
  void note_location(const std::string& earlier, const std::string& now) const;

  std::shared_ptr<Service> service_;
  Facts facts_;
  mutable std::mutex locating_;   // For the next two.
  mutable std::string location_;  // Where the file was last found. Empty if it has not been.
  mutable std::exception_ptr locating_failure_;
  mutable std::atomic<uint64_t> locating_failures_ = 0;
};

/// Reads all of it in order, a little ahead, over one connection.
std::unique_ptr<Stream> download_stream(std::shared_ptr<const RemoteFile> file);

/// Of the file, whether the response has all of it or a range. Nothing if it does not tell.
std::optional<uint64_t> size_of_whole(const HttpResponse& response);
/// Without its quotes, and the mark of a weak one.
std::string bare_etag(std::string_view etag);

}  // namespace tokmill
