#pragma once

#include <string>
#include <string_view>

namespace tokmill {

/// Whether it starts with http:// or https://.
bool is_web_url(std::string_view text);
/// The same, or with s3:// or hf://.
bool is_url(std::string_view text);

/// Throws a UsageError for s3:/ and the like, which is what a library for paths makes of a URL.
void refuse_mangled_url(std::string_view path);

/// The scheme of what looks like a URL, even one that tokmill does not know. Else empty.
std::string_view scheme_of(std::string_view text);

/// The scheme, host and port, as written.
std::string origin_of(std::string_view url);

/// A web address without its user, password, query and fragment. Any other text stays as it is.
std::string without_secrets(std::string_view url);

/// Escapes all but letters, digits and -._~, as S3's signatures need it.
std::string encode_url_part(std::string_view text);
/// The same, but slashes stay.
std::string encode_url_path(std::string_view text);
/// A percent sign that starts no escape stays.
std::string decode_url_part(std::string_view text);

}  // namespace tokmill
