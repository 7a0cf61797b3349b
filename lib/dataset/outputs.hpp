#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/dataset/writer.hpp"

/// What a job may do to the files that lie where its output goes.
namespace tokmill {

/// The warning for a tokenizer's ids in fairseq's format.
constexpr std::string_view kNotFairseqIds =
    "fairseq reads ids by its dictionary, and would take this tokenizer's for other words; to "
    "train with fairseq, use fairseq-preprocess --encode TOKENIZER";

/// Throws a UsageError if `prefix` names a folder, and so no start of a file's name.
void check_prefix(const std::string& prefix);

/// Nothing if there is none, or if it cannot be read.
std::optional<Manifest> earlier_manifest(const std::string& prefix);

/// Of every file that a dataset at this prefix may have, has by its manifest, or has begun.
std::vector<std::string> dataset_suffixes(const std::string& prefix);

/// For the publisher of a dataset. Throws an Error if PREFIX.checkpoint is somebody else's.
Publisher::Options dataset_publishing(const std::string& prefix, Publisher::Guard guard);

/// Has the dataset that lies at the publisher's prefix removed on publishing, whatever its format,
/// to make room for one of this shape and these layers. Throws an Error if that would leave files
/// that look like part of the new one. With `forces`, a foreign format's files go even if no
/// manifest lists them.
void retire_dataset(Publisher& publisher, const DatasetShape& shape, std::span<const Layer> layers,
                    bool forces, const RunOptions& run);

/// For a job whose inputs held no document, and whose output has some.
[[noreturn]] void refuse_to_empty(const std::string& output);
/// Throws an Error if the prefix has a dataset with ids.
void refuse_to_empty_dataset(const std::string& prefix);
/// The same for an output that is one file.
void refuse_to_empty_file(const std::string& path);

/// Removes the temporaries of a run that was killed, unless another run is at work there.
void remove_leftovers(const std::string& prefix, Publisher::Guard guard, const RunOptions& run);

}  // namespace tokmill
