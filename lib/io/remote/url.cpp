#include "lib/io/remote/url.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {

bool is_web_url(std::string_view text) {
  return text.starts_with("https://") || text.starts_with("http://");
}

bool is_url(std::string_view text) {
  return is_web_url(text) || text.starts_with("s3://") || text.starts_with("hf://");
}

void refuse_mangled_url(std::string_view path) {
  const std::string_view scheme = path.substr(0, path.find(":/"));
  if (scheme.size() < path.size() && !is_url(path) && is_url(fmt::format("{}://", scheme)))
    throw UsageError("a URL starts with {0}://, and not with {0}:/", scheme);
}

std::string_view scheme_of(std::string_view text) {
  const size_t end = text.find("://");
  return end != text.npos && end + 1 == text.find('/') ? text.substr(0, end) : "";
}

std::string origin_of(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == url.npos) return std::string(url);
  return ascii_lower(url.substr(0, url.find_first_of("/?#", scheme_end + 3)));
}

std::string without_secrets(std::string_view url) {
  if (!is_web_url(url)) return std::string(url);
  std::string shown(url.substr(0, url.find_first_of("?#")));
  const size_t host = shown.find("://") + 3;
  const size_t user_end = shown.rfind('@', shown.find('/', host));
  return user_end == shown.npos ? shown : shown.erase(host, user_end + 1 - host);
}

std::string encode_url_part(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain = (uint8_t(c) < 0x80 && std::isalnum(c) != 0) ||
                          std::string_view("-._~").find(c) != std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", uint8_t(c));
  }
  return encoded;
}

std::string encode_url_path(std::string_view text) {
  return replace_all(encode_url_part(text), "%2F", "/");
}

std::string decode_url_part(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const bool may_escape = text[0] == '%' && text.size() >= 3;
    const auto byte = may_escape ? parse_integer<uint8_t>(text.substr(1, 2), 16) : std::nullopt;
    decoded += byte ? char(*byte) : text[0];
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace tokmill
