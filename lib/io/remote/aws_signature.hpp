#pragma once

#include "lib/io/remote/aws_settings.hpp"
#include "lib/io/remote/http.hpp"

namespace tokmill {

/// Adds the headers of AWS's Signature Version 4 for S3. The URL's path and query must be escaped
/// as encode_url_path() does it, and the query's parameters in order, each with a sign.
void sign_for_s3(HttpRequest& request, const AwsCredentials& credentials, const std::string& region,
                 std::time_t now);

}  // namespace tokmill
