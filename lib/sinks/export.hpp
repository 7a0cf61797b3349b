#pragma once

#include "lib/dataset/writer.hpp"

/// A job that is asked for a foreign format writes Megatron's as ever, with its checkpoints, but
/// does not publish it. The format's sink then writes the real files from that *staged* dataset.
namespace tokmill {

/// Whether a dataset in that format can have the layer.
bool can_hold(DatasetFormat format, const Layer& layer);

/// Throws an Error, before any work, if the format needs a library that is not installed.
void check_can_write(DatasetFormat format);

/// Does nothing unless the shape's format is foreign. The manifest's outputs are the finished files
/// of these layers, and are replaced by the format's own, which are written on all threads.
void export_staged(Publisher& publisher, const DatasetShape& shape, std::span<const Layer> layers,
                   Manifest& manifest, const RunOptions& run);

}  // namespace tokmill
