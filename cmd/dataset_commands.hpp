#pragma once

#include "cmd/console.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/corpus/sharding.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/transform/dataset_tokenizer.hpp"
#include "lib/transform/merge.hpp"
#include "lib/transform/options.hpp"

/// What the commands that write datasets share.
namespace tokmill::cmd {

/// Of `merge`, and of `convert`, which is a merge of one dataset.
struct MergeArguments {
  MergeOptions job;
  MemoryBudget memory;
};

Option prefix_option(std::string& prefix);
Option format_option(const std::string& help, std::optional<DatasetFormat>& format);
Option dtype_option(std::optional<IdType>& type);
Option file_size_option(uint64_t& ids_per_file);
/// A format that is a folder may be given one with a slash at its end.
void accept_folder(std::optional<DatasetFormat> format, std::string& prefix);
Option seed_option(uint64_t& seed);
Option shard_option(std::optional<Shard>& shard);
/// -t, with this help, what completes it, and --dict.
OptionGroup decoding_options(Decoding& decoding, std::string help);

/// The paths of a dataset's files, the manifest last.
Json::Array list_files(Console& console, const std::string& prefix, const Manifest& manifest);

/// Says what was written, and returns the same as an object.
Json describe_written(Console& console, const std::string& prefix, const Manifest& manifest);

/// The same for a command that has left documents out, with what its step tells of those.
Json describe_chosen(Console& console, const std::string& prefix, const Manifest& manifest);

}  // namespace tokmill::cmd
