#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/base/error.hpp"

/// One exchange with a server. retries.hpp has what to do if it fails.
namespace tokmill {

/// By lowercase name.
using HttpHeaders = std::map<std::string, std::string>;

/// The last answer, after any redirects.
struct HttpResponse {
  long status = 0;
  HttpHeaders headers;
  std::string body;
  /// Of all answers from the URL's own host. The first of a name counts.
  HttpHeaders own_headers;
  std::string redirected_to;  ///< Empty if there was no redirect.

  bool is_success() const { return status / 100 == 2; }
  /// Empty if there is none.
  std::string header(const std::string& name) const;
};

/// What is sent, however often.
struct HttpBody {
  uint64_t size = 0;
  std::function<void(uint64_t offset, std::span<char> to)> read_at;

  static HttpBody of(std::string text);
};

struct HttpRequest {
  std::string url;
  std::string method = "GET";
  std::vector<std::string> headers;  ///< Each is "Name: value".
  /// These go to the URL's own scheme, host and port, and no other.
  std::vector<std::string> secret_headers;
  std::optional<HttpBody> body;
  /// If set, it gets the body of a success as that arrives, and returns whether it wants more.
  std::function<bool(const HttpResponse&, std::string_view)> on_body;
  double idle_seconds = 120;      ///< Without a byte either way, after which it has timed out.
  bool leaves_host = true;        ///< If not, a redirect to another host is the answer.
  bool keeps_connection = false;  ///< For later requests of this process.
  const std::atomic<bool>* stop = nullptr;  ///< Once that is true, it soon fails.
  std::string certificates;                 ///< A file of them, in place of the usual ones.
};

/// A failure that may not happen again.
class PassingError : public IoError {
 public:
  using IoError::IoError;

  std::optional<uint64_t> wait_seconds;  ///< If the server has said how long it needs.
};

/// No connection could be made at all.
class UnreachableError : public PassingError {
 public:
  using PassingError::PassingError;
};

/// Follows redirects. Throws an Error if no whole response arrives.
HttpResponse http_send(const HttpRequest& request);

}  // namespace tokmill
