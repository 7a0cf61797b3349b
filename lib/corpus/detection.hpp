#pragma once

#include <functional>
#include <string_view>

#include "lib/corpus/inputs.hpp"

/// What an input is, by its name and its first bytes.
namespace tokmill {

/// So many first bytes, the `head`, tell nearly all.
constexpr size_t kHeadSize = 4096;

constexpr std::string_view kArrowFileStart{"ARROW1\0\0", 8};
constexpr std::string_view kArrowStreamStart = "\xFF\xFF\xFF\xFF";

/// The path with the extension of a compressed file, if there is such a file.
std::optional<std::string> find_compressed(const std::string& path,
                                           const std::function<bool(const std::string&)>& exists);

bool is_named_compressed(const std::string& path);
bool is_named_archive(const std::string& path);
/// Or said to be that by the options.
bool is_named_parquet(const InputOptions& options, const std::string& path);
/// Whether the name is that of data in any format but plain text.
bool is_named_records(const InputOptions& options, const std::string& path);

/// Throws an Error for what a failed download leaves of a compressed file: a part of its magic
/// bytes, or for lz4 a server's error page. `head` is before any decompression.
void check_not_stub(const InputOptions& options, const Input& input, std::string_view head);

/// Whether it is a tar archive, by its head after any decompression.
bool is_archive(const std::string& path, std::string_view head);

/// The format, if it is one to which no encoding applies. Throws an Error for a file that must not
/// be taken for text. `head` is after any decompression.
std::optional<InputFormat> detect_raw_format(const InputOptions& options, const Input& input,
                                             std::string_view head);

/// Gives up to so many of an input's first bytes, as UTF-8.
using PeekText = std::function<std::string(size_t)>;

/// The format of any other input: by the options, the name's extension, and then the text.
InputFormat detect_text_format(const InputOptions& options, const Input& input,
                               const PeekText& peek_text);

/// Whether what was found to be plain text starts like a JSON array of strings, and nothing but
/// the lack of a name made it text.
bool may_be_array_of_strings(const InputOptions& options, const Input& input,
                             std::string_view head);

}  // namespace tokmill
