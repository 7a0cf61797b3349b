#include "lib/io/remote/aws_signature.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <memory>

#include "formats/base/strings.hpp"
#include "lib/io/remote/url.hpp"
#include "lib/os/file.hpp"
#include "lib/os/lazy_library.hpp"

namespace tokmill {
namespace {

const LazyLibrary& libcrypto() {
  static const LazyLibrary kLibrary({"libcrypto.so.3", "libcrypto.so.1.1"},
                                    "S3 needs OpenSSL's libcrypto; install the package libssl3");
  return kLibrary;
}

#define TOKMILL_CRYPTO(name) libcrypto().find<decltype(name)>(#name)

constexpr size_t kDigestSize = 32;

uint8_t* octets_of(std::string& digest) { return reinterpret_cast<uint8_t*>(digest.data()); }

std::string in_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", uint8_t(byte));
  return hex;
}

std::string sha256_in_hex(const HttpBody& body) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state(TOKMILL_CRYPTO(EVP_MD_CTX_new)(),
                                                                 TOKMILL_CRYPTO(EVP_MD_CTX_free));
  TOKMILL_CRYPTO(EVP_DigestInit)(state.get(), TOKMILL_CRYPTO(EVP_sha256)());
  read_in_blocks(body, 0, body.size, [&](std::string_view bytes) {
    TOKMILL_CRYPTO(EVP_DigestUpdate)(state.get(), bytes.data(), bytes.size());
  });
  std::string digest(kDigestSize, '\0');
  TOKMILL_CRYPTO(EVP_DigestFinal)(state.get(), octets_of(digest), nullptr);
  return in_hex(digest);
}

std::string hmac_sha256(const std::string& key, std::string text) {
  const auto hmac = TOKMILL_CRYPTO(HMAC);
  std::string digest(kDigestSize, '\0');
  hmac(TOKMILL_CRYPTO(EVP_sha256)(), key.data(), int(key.size()), octets_of(text), text.size(),
       octets_of(digest), nullptr);
  return digest;
}

std::string spell_time(std::time_t time) {
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", gmtime_r(&time, &parts))};
}

}  // namespace

void sign_for_s3(HttpRequest& request, const AwsCredentials& credentials, const std::string& region,
                 std::time_t now) {
  const std::string origin = origin_of(request.url);
  const std::string target = request.url.substr(origin.size());
  const size_t mark = std::min(target.find('?'), target.size());
  const std::string time = spell_time(now);
  const std::string body_hash = sha256_in_hex(request.body.value_or(HttpBody()));

  HttpHeaders headers{{"host", origin.substr(origin.find("://") + 3)},
                      {"x-amz-content-sha256", body_hash},
                      {"x-amz-date", time}};
  if (!credentials.session_token.empty())
    headers.emplace("x-amz-security-token", credentials.session_token);
  std::vector<std::string> names;
  std::string lines;
  for (const auto& [name, value] : headers) {
    names.push_back(name);
    lines += fmt::format("{}:{}\n", name, value);
    request.secret_headers.push_back(fmt::format("{}: {}", name, value));
  }
  const std::string canonical = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}", request.method, target.substr(0, mark),
      target.substr(std::min(mark + 1, target.size())), lines, join(names, ";"), body_hash);

  const std::string scope[] = {time.substr(0, 8), region, "s3", "aws4_request"};
  std::string key = "AWS4" + credentials.secret;
  for (const std::string& part : scope) key = hmac_sha256(key, part);
  const std::string to_sign = fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, join(scope, "/"),
                                          sha256_in_hex(HttpBody::of(canonical)));
  request.secret_headers.push_back(fmt::format(
      "Authorization: AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
      credentials.key_id, join(scope, "/"), join(names, ";"), in_hex(hmac_sha256(key, to_sign))));
}

}  // namespace tokmill
