#include "lib/io/http.hpp"

#include <curl/curl.h>
#include <dlfcn.h>

#include <memory>

#include "formats/base/environment.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

template <typename Function>
Function* load_symbol(const char* name) {
  static void* const kLibrary = [] {
    void* library = dlopen("libcurl.so.4", RTLD_NOW);
    return library != nullptr ? library : dlopen("libcurl-gnutls.so.4", RTLD_NOW);
  }();
  void* symbol = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  if (symbol == nullptr) throw Error("downloading needs libcurl; install the package libcurl4");
  return reinterpret_cast<Function*>(symbol);
}
#define TOKMILL_CURL(name) load_symbol<decltype(name)>(#name)

size_t on_body(char* data, size_t /*one*/, size_t size, void* response) {
  constexpr size_t kLargestBody = size_t{1} << 30;
  std::string& body = static_cast<HttpResponse*>(response)->body;
  return body.append(data, size).size() <= kLargestBody ? size : 0;
}

size_t on_header(char* data, size_t /*one*/, size_t size, void* response) {
  const std::string_view line(data, size);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    auto& headers = static_cast<HttpResponse*>(response)->headers;
    headers.emplace(ascii_lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  return size;
}

/// The scheme, host and port, as written.
std::string origin_of(const std::string& url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string::npos) return url;
  return ascii_lower(url.substr(0, url.find_first_of("/?#", scheme_end + 3)));
}

/// Makes one request, and returns where it redirects to, if anywhere.
std::string request(const std::string& url, const std::string& token, HttpResponse& response) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    throw Error("{} is no http or https address", quote(url));
  }
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(TOKMILL_CURL(curl_easy_init)(),
                                                      TOKMILL_CURL(curl_easy_cleanup));
  const auto set = [&](CURLoption option, auto value) {
    TOKMILL_CURL(curl_easy_setopt)(handle.get(), option, value);
  };
  char message[CURL_ERROR_SIZE] = "";
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_ERRORBUFFER, message);
  set(CURLOPT_USERAGENT, "tokmill");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 15L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, 120L);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, &response);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_HEADERDATA, &response);
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (const std::string path = environment(name); !path.empty())
      set(CURLOPT_CAINFO, path.c_str());
  }
  if (!token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  response.body.clear();
  if (const CURLcode code = TOKMILL_CURL(curl_easy_perform)(handle.get()); code != CURLE_OK) {
    throw Error("{}", message[0] != '\0' ? message : TOKMILL_CURL(curl_easy_strerror)(code));
  }
  const char* next = nullptr;
  TOKMILL_CURL(curl_easy_getinfo)(handle.get(), CURLINFO_RESPONSE_CODE, &response.status);
  TOKMILL_CURL(curl_easy_getinfo)(handle.get(), CURLINFO_REDIRECT_URL, &next);
  return next != nullptr ? next : "";
}

}  // namespace

HttpResponse http_get(const std::string& url, const std::string& token) {
  constexpr int kMostRedirects = 10;
  HttpResponse response;
  std::string next = url;
  for (int hop = 0; hop <= kMostRedirects; ++hop) {
    next = request(next, origin_of(next) == origin_of(url) ? token : "", response);
    if (next.empty()) return response;
  }
  throw Error("too many redirects");
}

}  // namespace tokmill
