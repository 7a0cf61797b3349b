#pragma once

#include <map>
#include <string>

namespace tokmill {

struct HttpResponse {
  long status = 0;
  /// By lowercase name, from every response on the way. The first of a name counts.
  std::map<std::string, std::string> headers;
  std::string body;
};

/// Fetches an http or https URL, following redirects. A bearer `token`, if not empty, goes only to
/// the URL's own scheme, host and port. Throws an Error if no whole response arrives.
///
/// libcurl and its thirty dependencies take longer to load than a small job takes to run, so they
/// are loaded on the first call.
HttpResponse http_get(const std::string& url, const std::string& token);

}  // namespace tokmill
