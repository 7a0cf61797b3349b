#include "lib/io/remote/http.hpp"

#include <curl/curl.h>

#include <chrono>
#include <memory>

#include "formats/base/strings.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/file.hpp"
#include "lib/os/lazy_library.hpp"
#include "lib/os/mutex.hpp"

namespace tokmill {
namespace {

/// It has thirty dependencies.
const LazyLibrary& libcurl() {
  static const LazyLibrary kLibrary({"libcurl.so.4", "libcurl-gnutls.so.4"},
                                    "downloading needs libcurl; install the package libcurl4");
  return kLibrary;
}

#define TOKMILL_CURL(name) libcurl().find<decltype(name)>(#name)

using CurlHandle = std::unique_ptr<CURL, void (*)(CURL*)>;

/// A handle keeps its connections open. These are never closed, since libcurl's own libraries may
/// have shut down by the time that statics are destroyed.
class IdleHandles {
 public:
  static IdleHandles& get() {
    static auto* const kHandles = new IdleHandles;
    return *kHandles;
  }

  CurlHandle take(bool may_be_used) {
    const MutexLock lock(mutex_);
    if (handles_.empty() || !may_be_used)
      return {TOKMILL_CURL(curl_easy_init)(), TOKMILL_CURL(curl_easy_cleanup)};
    CurlHandle handle = std::move(handles_.back());
    handles_.pop_back();
    return handle;
  }

  void give_back(CurlHandle handle) {
    TOKMILL_CURL(curl_easy_reset)(handle.get());
    const MutexLock lock(mutex_);
    handles_.push_back(std::move(handle));
  }

 private:
  Mutex mutex_;
  std::vector<CurlHandle> handles_ GUARDED_BY(mutex_);
};

[[noreturn]] void throw_failure(CURLcode code, const char* message) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT: throw UnreachableError("{}", message);
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_WEIRD_SERVER_REPLY: throw PassingError("{}", message);
    default: throw Error("{}", message);
  }
}

/// Empty for libcurl's own choice.
std::string find_certificates() {
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (!environment(name).empty()) return environment(name);
  }
  // The libcurl in a package knows only the machine that it was built on.
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (status_of(path)) return path;
  }
  return "";
}

/// A request to one URL, and its answer.
class Exchange {
 public:
  Exchange(const HttpRequest& request, HttpResponse& response)
      : request_(request),
        response_(response),
        handle_(IdleHandles::get().take(request.keeps_connection)) {
    response.body.clear();
    response.headers.clear();
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    if (request_.keeps_connection) IdleHandles::get().give_back(std::move(handle_));
  }

  /// Returns where it redirects to, if anywhere.
  std::string run(const std::string& url, bool sends_secrets) {
    if (!is_web_url(url)) throw Error("{} is no http or https address", quote(origin_of(url)));
    set(CURLOPT_URL, url.c_str());
    set_connection();
    set_method();
    set_headers(sends_secrets);
    const CURLcode code = TOKMILL_CURL(curl_easy_perform)(handle_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (code != CURLE_OK && !has_enough_) fail(code);
    response_.status = info<long>(CURLINFO_RESPONSE_CODE);
    const char* next = info<const char*>(CURLINFO_REDIRECT_URL);
    return next != nullptr ? next : "";
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Value>
  void set(CURLoption option, Value value) {
    TOKMILL_CURL(curl_easy_setopt)(handle_.get(), option, value);
  }
  template <typename Value>
  Value info(CURLINFO what) const {
    Value value{};
    TOKMILL_CURL(curl_easy_getinfo)(handle_.get(), what, &value);
    return value;
  }

  /// What libcurl calls for a method that takes or gives bytes. No exception may pass through it.
  template <size_t (Exchange::*kMethod)(std::span<char>)>
  static size_t call(char* data, size_t /*one*/, size_t size, void* exchange) noexcept {
    auto& self = *static_cast<Exchange*>(exchange);
    try {
      const size_t done = (self.*kMethod)({data, size});
      self.last_active_ = Clock::now();
      return done;
    } catch (...) {
      self.failure_ = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
  }

  static int should_end(void* exchange, curl_off_t /*unused*/, curl_off_t /*unused*/,
                        curl_off_t /*unused*/, curl_off_t /*unused*/) noexcept {
    const auto& self = *static_cast<Exchange*>(exchange);
    const std::chrono::duration<double> idle = Clock::now() - self.last_active_;
    const bool is_stopped = self.request_.stop != nullptr && *self.request_.stop;
    return int(is_stopped || idle.count() > self.request_.idle_seconds);
  }

  static int rewind(void* exchange, curl_off_t offset, int /*from_start*/) noexcept {
    static_cast<Exchange*>(exchange)->sent_ = uint64_t(offset);
    return CURL_SEEKFUNC_OK;
  }

  void set_connection() {
    set(CURLOPT_ERRORBUFFER, message_);
    set(CURLOPT_USERAGENT, "tokmill");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PATH_AS_IS, 1L);
    // Many connections are faster than many streams in one.
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_BUFFERSIZE, 256L << 10);
    set(CURLOPT_CONNECTTIMEOUT, 15L);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, should_end);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_WRITEFUNCTION, call<&Exchange::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, call<&Exchange::take_header>);
    set(CURLOPT_HEADERDATA, this);
    const std::string certificates =
        request_.certificates.empty() ? find_certificates() : request_.certificates;
    if (certificates.empty()) return;
    set(CURLOPT_CAINFO, certificates.c_str());
    set(CURLOPT_PROXY_CAINFO, certificates.c_str());
  }

  void set_method() {
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (!request_.body) return;
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, curl_off_t(request_.body->size));
    set(CURLOPT_READFUNCTION, call<&Exchange::give_body>);
    set(CURLOPT_READDATA, this);
    set(CURLOPT_SEEKFUNCTION, rewind);
    set(CURLOPT_SEEKDATA, this);
    add_header("Expect:");  // Which would cost a round trip.
  }

  void set_headers(bool sends_secrets) {
    for (const std::string& header : request_.headers) add_header(header);
    for (const std::string& header : request_.secret_headers) {
      if (sends_secrets) add_header(header);
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void add_header(const std::string& header) {
    if (header.find_first_of("\r\n") != header.npos)
      throw Error("the header {} has a line break", header.substr(0, header.find(':')));
    headers_.reset(TOKMILL_CURL(curl_slist_append)(headers_.release(), header.c_str()));
  }

  size_t take_header(std::span<char> bytes) {
    const std::string_view line(bytes.data(), bytes.size());
    const size_t colon = line.find(':');
    if (line.starts_with("HTTP/")) {
      response_.status = info<long>(CURLINFO_RESPONSE_CODE);
      response_.headers.clear();  // Those of a proxy.
    } else if (colon != line.npos) {
      response_.headers.emplace(ascii_lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
    return bytes.size();
  }

  size_t take_body(std::span<char> bytes) {
    constexpr size_t kLargestBody = size_t{1} << 30;
    constexpr size_t kLargestRefusal = size_t{1} << 20;
    if (request_.on_body && response_.is_success()) {
      has_enough_ = !request_.on_body(response_, {bytes.data(), bytes.size()});
    } else {
      response_.body.append(bytes.data(), bytes.size());
      if (response_.body.size() > kLargestBody) throw Error("the answer is larger than 1 GiB");
      has_enough_ = !response_.is_success() && response_.body.size() > kLargestRefusal;
    }
    return has_enough_ ? 0 : bytes.size();
  }

  size_t give_body(std::span<char> room) {
    const size_t size = std::min<uint64_t>(room.size(), request_.body->size - sent_);
    request_.body->read_at(sent_, room.first(size));
    sent_ += size;
    return size;
  }

  [[noreturn]] void fail(CURLcode code) const {
    const bool has_timed_out =
        code == CURLE_OPERATION_TIMEDOUT || code == CURLE_ABORTED_BY_CALLBACK;
    if (has_timed_out && info<long>(CURLINFO_REQUEST_SIZE) == 0 && response_.headers.empty())
      throw UnreachableError("the connection timed out");
    if (has_timed_out) throw PassingError("nothing came for {} s", request_.idle_seconds);
    throw_failure(code, message_[0] != '\0' ? message_ : TOKMILL_CURL(curl_easy_strerror)(code));
  }

  const HttpRequest& request_;
  HttpResponse& response_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr,
                                                              TOKMILL_CURL(curl_slist_free_all)};
  char message_[CURL_ERROR_SIZE] = "";
  CurlHandle handle_;
  Clock::time_point last_active_ = Clock::now();
  uint64_t sent_ = 0;
  bool has_enough_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found != headers.end() ? found->second : "";
}

HttpBody HttpBody::of(std::string text) {
  const uint64_t size = text.size();
  return {size, [bytes = std::move(text)](uint64_t offset, std::span<char> to) {
            bytes.copy(to.data(), to.size(), offset);
          }};
}

HttpResponse http_send(const HttpRequest& request) {
  constexpr int kMostRedirects = 10;
  HttpResponse response;
  std::string next = request.url;
  for (int hop = 0; hop <= kMostRedirects; ++hop) {
    const bool is_own_origin = origin_of(next) == origin_of(request.url);
    next = Exchange(request, response).run(next, is_own_origin);
    if (is_own_origin)
      response.own_headers.insert(response.headers.begin(), response.headers.end());
    if (next.empty() || request.body) return response;
    response.redirected_to = next;
    if (!request.leaves_host && origin_of(next) != origin_of(request.url)) return response;
  }
  throw IoError("too many redirects");
}

}  // namespace tokmill
