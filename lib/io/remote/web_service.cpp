#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "lib/io/remote/remote_file.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

/// Two files may differ in nothing but their queries, while a signature changes for one file. These
/// are the parameters of the signatures of AWS, Google and Azure.
std::string lasting_query(std::string_view url) {
  constexpr std::string_view kOfSignatures =
      " awsaccesskeyid expires googleaccessid key-pair-id policy signature token "
      "se sig ske skoid sks skt sktid skv sp spr sr st sv ";
  const std::string_view query = url.substr(std::min(url.find('?'), url.size() - 1) + 1);
  std::string lasting;
  for_each_line(replace_all(query, "&", "\n"), [&](std::string_view parameter, size_t /*number*/) {
    const std::string name = ascii_lower(parameter.substr(0, parameter.find('=')));
    const bool signs = name.starts_with("x-amz-") || name.starts_with("x-goog-") ||
                       kOfSignatures.find(' ' + name + ' ') != kOfSignatures.npos;
    if (!signs) lasting.append("&").append(parameter);
  });
  return lasting;
}

/// Such as a login form, or the listing of a folder.
void refuse_web_page(const std::string& name, const HttpResponse& response) {
  const bool is_meant = name.ends_with(".html") || name.ends_with(".htm");
  if (is_meant || !response.header("content-type").starts_with("text/html")) return;
  throw Error(
      "{}: the server has sent a web page; name the file itself, or if this is the data, read it "
      "through a pipe",
      name);
}

class WebService final : public Service {
 public:
  explicit WebService(const RunOptions& run) : Service("", run) {}

  /// It asks for one byte, since a signed URL allows no HEAD.
  std::shared_ptr<const RemoteFile> find(const std::string& key) override {
    RemoteFile::Facts facts{.name = without_secrets(key), .url = replace_all(key, " ", "%20")};
    const HttpResponse response =
        ask(facts.name, {.url = facts.url,
                         .headers = {"Range: bytes=0-0", "Accept-Encoding: identity"},
                         .on_body = [](const HttpResponse& begun, std::string_view /*bytes*/) {
                           return begun.status == 206;
                         }});
    if (response.status == 404) return nullptr;
    const bool is_empty = response.status == 416;
    if (response.status != 200 && response.status != 206 && !is_empty) refuse(facts.name, response);
    if (!is_empty) refuse_web_page(facts.name, response);
    facts.size = is_empty ? 0 : size_of_whole(response);
    facts.has_ranges = facts.size && response.status != 200;
    facts.etag = response.header("etag");
    facts.modified = response.header("last-modified");
    const std::string mark = is_empty             ? "empty"
                             : facts.etag.empty() ? facts.modified
                                                  : bare_etag(facts.etag);
    if (!mark.empty()) facts.version = fingerprint_of(mark + lasting_query(key));
    return std::make_shared<RemoteFile>(shared_from_this(), facts, response.redirected_to);
  }

  RemoteFiles list(const std::string& /*start*/) override { return {}; }

 private:
  HttpResponse send_authorized(HttpRequest request) override { return http_send(request); }

  std::string explain(const HttpResponse& refusal) override {
    if (refusal.status != 401 && refusal.status != 403) return "";
    return "access is denied; if the address is signed, it may have expired, and for the hub use "
           "hf://datasets/...";
  }
};

}  // namespace

std::shared_ptr<Service> web_service(const RunOptions& run) {
  return std::make_shared<WebService>(run);
}

}  // namespace tokmill
