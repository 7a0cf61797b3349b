#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tokmill {

/// The column that `key` names: exactly, or else but for case and surrounding blanks. Throws an
/// Error if that leaves a choice.
std::optional<size_t> find_column(std::span<const std::string> names, std::string_view key);

/// "the file has "a", "b"", for a message.
std::string describe_columns(std::span<const std::string> names);

/// For an error: that `key` is none of the `names`, and what to do.
std::string describe_missing_column(std::span<const std::string> names, std::string_view key);

}  // namespace tokmill
