#include "lib/unicode/tables.hpp"

namespace tokmill::unicode::tables {
namespace {

struct NamedSet {
  std::string_view name;
  std::span<const char32_t> bounds;
};

#include "lib/unicode/generated_tables.inc"

}  // namespace

std::optional<std::span<const char32_t>> set(std::string_view name) {
  for (const NamedSet& named : kSets) {
    if (named.name == name) return named.bounds;
  }
  return std::nullopt;
}

std::span<const char32_t> lowercase() { return kLowercase; }
std::span<const char32_t> uppercase() { return kUppercase; }
std::span<const char32_t> titlecase() { return kTitlecase; }
std::span<const char32_t> other_cases() { return kOtherCases; }
std::span<const char32_t> canonical() { return kCanonical; }
std::span<const char32_t> compatible() { return kCompatible; }
std::span<const char32_t> combining_classes() { return kCombiningClasses; }
std::span<const char32_t> compositions() { return kCompositions; }

}  // namespace tokmill::unicode::tables
