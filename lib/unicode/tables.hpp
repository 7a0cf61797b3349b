#pragma once

#include <optional>
#include <span>
#include <string_view>

/// The generated tables as they are stored. The other headers here turn them into lookups.
namespace tokmill::unicode::tables {

/// First and last code point of each range of a general category, script or other named set.
std::optional<std::span<const char32_t>> set(std::string_view name);

/// Records of a code point, the length of its replacement, and the replacement.
std::span<const char32_t> lowercase();
std::span<const char32_t> uppercase();
/// Only where it differs from the upper case.
std::span<const char32_t> titlecase();
/// The replacement lists the characters that fold to the same.
std::span<const char32_t> other_cases();
std::span<const char32_t> canonical();
/// Only where the decomposition differs from the canonical one.
std::span<const char32_t> compatible();

/// Pairs of a code point and its class.
std::span<const char32_t> combining_classes();
/// Sorted triples of two code points and their composite.
std::span<const char32_t> compositions();

}  // namespace tokmill::unicode::tables
