#pragma once

#include <string>
#include <vector>

#include "formats/base/json.hpp"
#include "lib/corpus/inputs.hpp"

/// One job on many machines.
namespace tokmill {

/// Part `index`, from 0, of `count`.
struct Shard {
  static constexpr uint64_t kMost = 99999;

  uint64_t index = 0;
  uint64_t count = 1;

  /// From "I/N", or from a scheduler's environment for "auto" and "auto/N". Throws a UsageError.
  static Shard parse(std::string_view text);

  /// PREFIX-0000I-of-0000N
  std::string name(const std::string& prefix) const;

  /// For a manifest. Shards of one job, and no others, have the same "job" in it.
  Json describe(std::span<const Input> inputs, const Json& tokenizer, const Json& options) const;
};

/// Whether the path is that of a file of one of the prefix's shards.
bool is_shard_file(std::string_view prefix, std::string_view path);

/// The inputs, or parts of them, that make up this shard. Every machine computes the
/// same cuts, from the sizes and from the bytes around a cut.
std::vector<Input> take_shard(const InputOptions& options, std::span<const Input> inputs,
                              Shard shard);

}  // namespace tokmill
