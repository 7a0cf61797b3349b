#pragma once

#include <functional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "formats/dataset/layers.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/dataset/index_writer.hpp"
#include "lib/io/publisher.hpp"
#include "lib/io/transfer.hpp"

namespace tokmill {

/// Ids in their final type, and where sequences and documents end among them. The first sequence
/// and document may have begun in earlier batches, and the last may go on.
struct PackedBatch {
  Buffer<char> bytes;
  Buffer<uint64_t> sequence_ends;  ///< In bytes.
  Buffer<uint32_t> document_ends;  ///< In sequences.
  /// The document that earlier batches left open is to be forgotten first.
  bool discards_open_document = false;

  // Set by seal():
  /// Of the documents that end here, the first has a sequence here, and each other just one.
  bool has_simple_documents = false;
  Checksum closed;  ///< Of the bytes of documents that end here.
  Checksum open;    ///< Of the rest.

  // Set by DatasetWriter::place():
  uint64_t offset = 0;
  size_t discards_before = 0;

  void clear();
  /// Takes back the document that has not ended, with whatever earlier batches had of it.
  void cut_open_document();
  /// Call it once the batch is complete.
  void seal();
  /// Of one that has not been placed.
  void transfer(Transfer& transfer);

  // Of the documents that end here:
  size_t closed_sequences() const { return document_ends.empty() ? 0 : document_ends.back(); }
  size_t closed_bytes() const;
};

/// How a dataset's ids are stored.
struct DatasetShape {
  DatasetFormat format;
  IdType type;
  uint64_t ids_per_file = 0;  ///< Only for a format without an index. 0 leaves it to the format.

  bool has_numbered_files() const { return ids_per_file > 0 && !is_foreign(format); }
  /// How a layer of a dataset of this shape is stored, or for a foreign format staged.
  DatasetShape of(const Layer& layer) const {
    if (is_foreign(format)) return {DatasetFormat::kMegatron, layer.type.value_or(type)};
    return {format, layer.type.value_or(type), ids_per_file};
  }
  /// Throws a UsageError if the format does not allow it.
  void check() const;
  /// Sets its part of a manifest's options.
  void describe(Json& options) const;
};

/// Writes a dataset's ids and any index. Memory does not grow with the data. It takes batches
/// from many threads.
class DatasetWriter {
 public:
  /// The files are the publisher's prefix, then `stem`, then the format's own suffixes.
  DatasetWriter(Publisher& publisher, std::string stem, DatasetShape shape);

  /// Gives a sealed batch its place. One call at a time, in order.
  void place(PackedBatch& batch);
  /// Writes a placed batch. Safe from several threads.
  void write(const PackedBatch& batch);

  /// What a later run needs to go on from here. All batches must be written, and no document open.
  Json save();
  /// Throws an Error if the files do not hold what was saved.
  void restore(const Json& state);

  /// Appends ids from a file, which need not be read if their CRC is known. The caller adds their
  /// sequences to the index, as it may for batches that have only bytes.
  void append(const File& file, uint64_t offset, uint64_t size, std::optional<uint32_t> crc32);

  /// Completes the files and lists them, once all is written and no document is open.
  void finish(std::vector<Manifest::Output>& outputs);

  const DatasetShape& shape() const { return shape_; }
  /// Null if the format has none.
  IndexWriter* index() { return index_ ? &*index_ : nullptr; }
  uint64_t ids() const { return written_.size / id_size_; }

  /// Gets the bytes placed or appended so far, now and then.
  std::function<void(uint64_t)> on_progress;

 private:
  void add_to_index(const PackedBatch& batch);
  void end_sequence_at(uint64_t end);
  void discard_open_document();
  Manifest::Output write_numbered_file(uint64_t number, uint64_t offset, uint64_t size,
                                       Checksum& all);
  void write_numbered_files(std::vector<Manifest::Output>& outputs);

  Publisher& publisher_;
  std::string stem_;
  DatasetShape shape_;
  size_t id_size_;
  size_t header_size_;
  OutputFile& data_;  // Numbered files are cut from it at the end.
  std::optional<IndexWriter> index_;
  Checksum written_;
  Checksum closed_;              // Up to the end of the last whole document.
  uint64_t sequence_start_ = 0;  // In bytes.

  // Writes hold it shared. A discard waits them out, and voids what is placed but not yet written.
  std::shared_mutex writing_;
  std::vector<uint64_t> discards_;  // Where the data ended after each.
};

}  // namespace tokmill
