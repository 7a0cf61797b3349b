#pragma once

#include <functional>

#include "formats/dataset/layers.hpp"
#include "lib/dataset/document_scanner.hpp"
#include "lib/io/checksum.hpp"

namespace tokmill {

/// A layer of a staged dataset.
struct StagedLayer {
  Layer layer;
  DatasetReader reader;
};

struct PartExtent {
  uint64_t first_sequence = 0;
  uint64_t sequences = 0;
  uint64_t ids = 0;
  DocumentRange documents;  ///< Those that end in it.
};

/// Some sequences of one layer.
struct LayerRows {
  std::vector<int32_t> offsets;  ///< In values: 0, and then where each sequence ends.
  Buffer<char> bytes;

  size_t size() const { return offsets.size() - 1; }
  template <typename T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <typename T>
  std::span<const T> row(size_t index) const {
    return values<T>().subspan(offsets[index], offsets[index + 1] - offsets[index]);
  }
};

/// The same sequences in each layer. One that the dataset lacks is null.
struct PartRows {
  const LayerRows* ids = nullptr;
  const LayerRows* mask = nullptr;
  const LayerRows* boundaries = nullptr;
};

/// Consecutive sequences of a staged dataset. A sink reads each layer at most once, by copy() or by
/// for_each_rows(). For one thread.
class Part {
 public:
  /// The first layer is the ids.
  Part(std::span<const StagedLayer> layers, PartExtent extent)
      : layers_(layers), extent_(extent), sums_(layers.size()) {}

  const PartExtent& extent() const { return extent_; }

  /// Gives all the layer's bytes, a block at a time.
  void copy(const Layer& layer, const std::function<void(std::string_view)>& take);
  /// Gives some at a time. A part without sequences has one call too.
  void for_each_rows(const std::function<void(const PartRows&)>& take);
  /// In ids.
  void for_each_length(const std::function<void(uint32_t)>& take) const;
  /// In ids from the part's start. It must hold whole documents.
  void for_each_document_end(const std::function<void(uint64_t)>& take) const;

  /// Of what has been read of each layer.
  const std::vector<Checksum>& sums() const { return sums_; }

 private:
  void load(size_t layer, uint64_t first, uint64_t last, LayerRows& rows);

  std::span<const StagedLayer> layers_;
  PartExtent extent_;
  std::vector<Checksum> sums_;
};

}  // namespace tokmill
