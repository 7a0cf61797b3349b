#pragma once

#include "formats/base/names.hpp"
#include "lib/corpus/inputs.hpp"

/// How a later run knows an input again.
namespace tokmill {

enum class Comparison { kTimes, kContent };
constexpr Named<Comparison> kComparisons[] = {{Comparison::kTimes, "times"},
                                              {Comparison::kContent, "content"}};

/// Reads the files that are on a disk, and sets their `content_hash`.
void hash_contents(std::span<Input> inputs, unsigned threads);

/// For inputs that all have versions. With the same options, two that have the same key give the
/// same documents. If the output `has_names`, it names them alike too.
std::vector<std::string> keys_of(std::span<const Input> inputs, bool has_names);

}  // namespace tokmill
