#pragma once

#include "lib/encode/encode.hpp"

/// What the options of `encode` mean for its output.
namespace tokmill {

/// All that has a bearing on the output's bytes.
Json describe_options(const EncodeOptions& options, std::span<const Input> inputs,
                      DatasetShape shape, const Framing& framing, const Tokenizer& tokenizer);

/// Throws a UsageError if the format cannot hold what they ask for.
void check_format(const EncodeOptions& options, DatasetFormat format);

/// `merge` has to read a shard, so it is that which writes a foreign format.
DatasetShape shape_of_shard(const DatasetShape& whole, Json& shard, const RunOptions& run);

}  // namespace tokmill
