#include "lib/io/remote/bucket.hpp"

#include "formats/base/strings.hpp"
#include "lib/io/remote/aws_signature.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/io/remote/xml.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kS3Scheme = "s3://";
constexpr std::string_view kInHostNames = "abcdefghijklmnopqrstuvwxyz0123456789-";

bool fits_host_name(std::string_view word) {
  return !word.empty() && word.find_first_not_of(kInHostNames) == word.npos;
}

/// Only that: the rest of an error may repeat a token or a signature.
std::string error_code_of(const HttpResponse& response) {
  return find_xml_text(response.body, "Error/Code").substr(0, 64);
}

}  // namespace

Bucket::Page Bucket::Page::parse(std::string_view xml) {
  Page page;
  Object object;
  bool is_listing = false;
  bool is_encoded = false;
  bool is_truncated = false;
  const bool is_sound =
      for_each_xml_element(xml, [&](const std::string& path, const std::string& text) {
        const std::string name = path.substr(path.find('/') + 1);
        if (name == "Contents/Key") object.key = text;
        if (name == "Contents/ETag") object.etag = text;
        if (name == "Contents/Size") object.size = parse_integer<uint64_t>(text).value_or(0);
        if (name == "Contents") page.objects.push_back(std::exchange(object, {}));
        if (name == "NextContinuationToken") page.next = text;
        is_truncated |= name == "IsTruncated" && text == "true";
        is_encoded |= name == "EncodingType" && text == "url";
        is_listing = path.starts_with("ListBucket");
      });
  if (!is_sound || !is_listing || (is_truncated && page.next.empty()))
    throw Error("the answer is no listing of S3; see AWS_ENDPOINT_URL");
  if (!is_truncated) page.next.clear();
  for (Object& each : page.objects) {
    if (is_encoded) each.key = decode_url_part(replace_all(each.key, "+", " "));
  }
  return page;
}

std::string Bucket::root_of(std::string_view url) {
  const std::string_view root = url.substr(0, url.find('/', kS3Scheme.size()));
  const std::string_view name = root.substr(std::min(kS3Scheme.size(), root.size()));
  if (!url.starts_with(kS3Scheme) || name.empty() || encode_url_part(name) != name)
    throw UsageError(
        "that is not of the form s3://BUCKET/PATH; keys go in AWS's variables or files");
  return std::string(root) + '/';
}

Bucket::Bucket(const std::string& root, const RunOptions& run)
    : Service(root, run), name_(root.substr(kS3Scheme.size(), root.size() - kS3Scheme.size() - 1)) {
  if (!settings_.endpoint.empty() && !is_web_url(settings_.endpoint))
    throw UsageError("AWS_ENDPOINT_URL must start with https:// or http://");
}

bool Bucket::lacks_object(const HttpResponse& response) {
  return response.status == 404 && error_code_of(response) != "NoSuchBucket";
}

std::string Bucket::target(const std::string& key, const std::string& query) {
  return '/' + encode_url_path(key) + (query.empty() ? "" : '?' + query);
}

std::shared_ptr<const RemoteFile> Bucket::make_file(const Page::Object& object) {
  return std::make_shared<RemoteFile>(shared_from_this(),
                                      RemoteFile::Facts{.name = root() + object.key,
                                                        .url = target(object.key),
                                                        .size = object.size,
                                                        .version = bare_etag(object.etag),
                                                        .etag = object.etag});
}

/// The refusal of a HEAD does not say why, and may only mean that the key is a folder's.
std::shared_ptr<const RemoteFile> Bucket::find(const std::string& key) {
  const HttpResponse response = ask(root() + key, {target(key), "HEAD"});
  const std::optional<uint64_t> size = size_of_whole(response);
  if (response.is_success() && size) return make_file({key, *size, response.header("etag")});
  if (response.status != 404 && list(key + '/').empty()) refuse(root() + key, response);
  return nullptr;
}

RemoteFiles Bucket::list(const std::string& start) {
  RemoteFiles files;
  std::string token;
  do {
    const std::string query =
        fmt::format("{}encoding-type=url&list-type=2&prefix={}",
                    token.empty() ? "" : "continuation-token=" + encode_url_part(token) + '&',
                    encode_url_part(start));
    const HttpResponse response = demand(root() + start, {target("", query)});
    const Page page = with_place(root() + start, [&] { return Page::parse(response.body); });
    for (const Page::Object& object : page.objects) {
      // Consoles make an empty object for each folder.
      if (object.key.starts_with(start) && !object.key.ends_with('/'))
        files.push_back(make_file(object));
    }
    if (!token.empty() && page.next == token) throw Error("{}: the listing never ends", root());
    token = page.next;
  } while (!token.empty());
  return files;
}

void Bucket::put(const std::string& key, const HttpBody& body) {
  demand(root() + key, {.url = target(key), .method = "PUT", .body = body});
}

void Bucket::put_if_absent(const std::string& key, const HttpBody& body) {
  const HttpResponse response =
      ask(root() + key,
          {.url = target(key), .method = "PUT", .headers = {"If-None-Match: *"}, .body = body});
  if (!response.is_success() && response.status != 412) refuse(root() + key, response);
}

void Bucket::remove(const std::string& key) {
  const HttpResponse response = ask(root() + key, {target(key), "DELETE"});
  if (!response.is_success() && response.status != 404) refuse(root() + key, response);
}

HttpRequest Bucket::address_and_sign(HttpRequest request) {
  constexpr std::time_t kSecondsEarly = 300;
  std::unique_lock lock(mutex_);
  const std::time_t now = std::time(nullptr);
  if (credentials_.expires && now > *credentials_.expires - kSecondsEarly &&
      now != credentials_found_) {
    credentials_ = AwsCredentials::find();
    credentials_found_ = now;
  }
  const AwsCredentials credentials = credentials_;
  const AwsSettings settings = settings_;
  lock.unlock();

  const std::string host = fmt::format("s3.{}.amazonaws.com{}", settings.region,
                                       settings.region.starts_with("cn-") ? ".cn" : "");
  if (settings.endpoint.empty() && fits_host_name(name_)) {
    request.url.insert(0, fmt::format("https://{}.{}", name_, host));
  } else {
    if (request.url.starts_with("/?")) request.url.erase(0, 1);
    request.url.insert(
        0, (settings.endpoint.empty() ? "https://" + host : settings.endpoint) + '/' + name_);
  }
  request.certificates = settings.certificates;
  if (!credentials.key_id.empty()) sign_for_s3(request, credentials, settings.region, now);
  return request;
}

/// Returns whether the same request may now succeed.
bool Bucket::learn_from(const HttpResponse& refusal) {
  if (refusal.status != 301 && refusal.status != 400 && refusal.status != 403) return false;
  std::string region = refusal.header("x-amz-bucket-region");
  if (region.empty()) region = find_xml_text(refusal.body, "Error/Region");
  const std::lock_guard lock(mutex_);
  if (fits_host_name(region)) settings_.region = region;
  // Something else may keep the file of temporary keys fresh.
  const bool may_have_expired = !credentials_.session_token.empty();
  if (may_have_expired) credentials_ = AwsCredentials::find();
  return may_have_expired || (fits_host_name(region) && refusal.status != 403);
}

HttpResponse Bucket::send_authorized(HttpRequest request) {
  const bool was_redirected = is_web_url(request.url);
  if (was_redirected) return http_send(request);
  HttpResponse response = http_send(address_and_sign(request));
  if (learn_from(response)) response = http_send(address_and_sign(request));
  // An upload can fail after its status has been sent.
  const bool has_failed_late = response.is_success() && request.method == "POST";
  const std::string code = error_code_of(response);
  if (code == "RequestTimeout" || code == "ConditionalRequestConflict" ||
      (has_failed_late && !code.empty()))
    throw PassingError("{}", code);
  return response;
}

std::string Bucket::explain(const HttpResponse& refusal) {
  std::string code = error_code_of(refusal);
  const std::lock_guard lock(mutex_);
  if (code == "NoSuchBucket") return "there is no such bucket; check its name and AWS_ENDPOINT_URL";
  if (code == "RequestTimeTooSkewed") return "this machine's clock is wrong";
  if (code == "InvalidObjectState") return "it is archived; restore it first";
  if (code == "ExpiredToken") return "the credentials have expired; renew them, and run this again";
  if (refusal.status != 403 && refusal.status != 401) return code;
  if (credentials_.key_id.empty()) {
    return "access is denied, and no credentials were found; set AWS_ACCESS_KEY_ID and "
           "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
  }
  return fmt::format(
      "access is denied{}; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, and "
      "that it may list the bucket too",
      code.empty() ? "" : ", as " + code);
}

}  // namespace tokmill
