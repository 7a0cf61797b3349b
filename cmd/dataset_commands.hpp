#pragma once

#include "cmd/console.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/transform/merge.hpp"
#include "lib/transform/options.hpp"

/// What the commands that write datasets share.
namespace tokmill::cmd {

Option prefix_option(std::string& prefix);
Option format_option(const std::string& help, std::optional<DatasetFormat>& format);
Option dtype_option(std::optional<IdType>& type);
Option file_size_option(uint64_t& ids_per_file);
Option seed_option(uint64_t& seed);

/// The paths of a dataset's files, the manifest last.
Json::Array list_files(Console& console, const std::string& prefix, const Manifest& manifest);

/// Says what was written, and returns the same as an object.
Json describe_written(Console& console, const std::string& prefix, const Manifest& manifest);

}  // namespace tokmill::cmd
