#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lib/io/stream.hpp"

namespace tokmill {

/// The name by which iconv knows an encoding, given that or Python's name. Empty for UTF-8. Throws
/// a UsageError if there is no such encoding.
std::string find_encoding(std::string_view name);

/// The encoding that a byte order mark at the start of `head` declares, or else `fallback`.
std::string declared_encoding(std::string_view head, const std::string& fallback);

/// The stream as UTF-8. What is invalid in the `encoding` becomes a byte that is invalid in UTF-8,
/// so that it spoils only its own record.
std::unique_ptr<Stream> transcode(std::unique_ptr<Stream> stream, const std::string& encoding);

}  // namespace tokmill
