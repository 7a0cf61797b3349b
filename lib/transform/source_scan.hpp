#pragma once

#include "lib/dataset/range_dealer.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/io/run_options.hpp"
#include "lib/io/turns.hpp"

namespace tokmill {

/// A document in one layer of a source.
struct SourceDocument {
  const DatasetReader& layer;
  DocumentExtent extent;
  /// If not, it is too large, and the next two are empty.
  bool is_held;
  std::span<const uint32_t> lengths;
  std::string_view bytes;

  /// Of its bytes alone, the same on every machine.
  uint64_t hash(uint64_t seed) const;
  /// Its bytes from `at` on, up to `size`, whether it is held or not.
  std::string_view read(uint64_t at, uint64_t size, DatasetReader::Window& window) const;
  uint64_t ids() const { return extent.size / size_of(layer.layout().type); }

  /// Calls `visit(length)` for each of its sequences.
  template <typename Visit>
  void for_each_length(Visit visit) const {
    for (const uint32_t length : lengths) visit(length);
    if (is_held) return;
    layer.for_each_sequence(extent.first_sequence, extent.first_sequence + extent.sequences,
                            [&](DatasetReader::Sequence sequence) { visit(sequence.length); });
  }
};

/// Consecutive documents of a source, in all its layers.
class DocumentBlock {
 public:
  uint64_t first_number() const { return dealt_.range.begin; }
  size_t size() const { return dealt_.range.end - dealt_.range.begin; }
  /// If not, it is one document.
  bool is_held() const { return !dealt_.is_oversized; }

  /// The layer's number here, if it is being read.
  std::optional<size_t> find(const Layer& layer) const {
    const auto found = std::ranges::find(stretches_, layer.name, &Stretch::name);
    return found != stretches_.end() ? std::optional(size_t(found - stretches_.begin()))
                                     : std::nullopt;
  }

  SourceDocument document(size_t layer, size_t index) const {
    const Stretch& stretch = stretches_[layer];
    const DocumentExtent& extent = stretch.extents[index];
    if (!is_held()) return {*stretch.layer, extent, false};
    const DocumentExtent& first = stretch.extents[0];
    return {
        *stretch.layer,
        extent,
        true,
        {stretch.lengths.data() + (extent.first_sequence - first.first_sequence), extent.sequences},
        {stretch.bytes.data() + (extent.offset - first.offset), extent.size}};
  }

 private:
  friend class OpenSource;

  /// Of one layer.
  struct Stretch {
    std::string_view name;
    const DatasetReader* layer;
    Buffer<DocumentExtent> extents;
    Buffer<uint32_t> lengths;
    Buffer<char> bytes;
  };

  RangeDealer::Dealt dealt_;
  std::vector<Stretch> stretches_;
};

/// Some layers of a dataset with an index, open for reading by many threads.
class OpenSource {
 public:
  /// Takes blocks on one thread. Its seat's turns are in the order of the blocks.
  using Visitor = std::function<void(const DocumentBlock&)>;

  OpenSource(const StoredDataset& source, std::span<const Layer> layers);

  const DatasetReader& layer(size_t index) const { return readers_[index]; }
  size_t layers() const { return readers_.size(); }
  /// The bytes of all their ids.
  uint64_t size() const;

  /// Gives every document to one of the visitors. Throws an Error if an index is not sound, or if
  /// anything does not have the manifest's checksum, which may be known only at the end.
  void scan(const RunOptions& run, const std::function<Visitor(Seat&)>& make_visitor) const {
    scan({0, layer(0).layout().documents}, run, make_visitor);
  }
  /// The same for some. Checksums are of whole files, and so are checked only if that is all.
  void scan(DocumentRange range, const RunOptions& run,
            const std::function<Visitor(Seat&)>& make_visitor) const;

 private:
  uint32_t load(size_t layer, DocumentBlock& block) const;

  std::vector<Layer> layers_;
  std::vector<StoredDataset> stored_;
  std::vector<DatasetReader> readers_;
};

}  // namespace tokmill
