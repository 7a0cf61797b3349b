#pragma once

#include <shared_mutex>
#include <string>
#include <vector>

#include "formats/dataset/manifest.hpp"
#include "lib/dataset/index_writer.hpp"
#include "lib/io/publisher.hpp"

namespace tokmill {

/// Ids in their final type, and where sequences and documents end among them. The first sequence
/// and document may have begun in earlier batches, and the last may go on.
struct PackedBatch {
  Buffer<char> bytes;
  Buffer<uint64_t> sequence_ends;  ///< In bytes.
  Buffer<uint32_t> document_ends;  ///< In sequences.
  /// The document that earlier batches left open is to be forgotten first.
  bool discards_open_document = false;

  Checksum closed;  ///< Of the bytes of documents that end here.
  Checksum open;    ///< Of the rest.

  // Set by DatasetWriter::place():
  uint64_t offset = 0;
  size_t discards_before = 0;

  void clear();
  /// Computes the checksums. Call it once the batch is complete.
  void seal();
};

/// Writes a .bin and its .idx. Memory does not grow with the data.
class DatasetWriter {
 public:
  static constexpr std::string_view kSuffixes[] = {".bin", ".idx", ".documents"};

  /// The files are the publisher's prefix, then `stem`, then .bin and .idx.
  DatasetWriter(Publisher& publisher, std::string stem, IndexFormat format, IdType type,
                uint32_t longest_sequence = INT32_MAX);

  /// Gives a sealed batch its place. One call at a time, in order.
  void place(PackedBatch& batch);
  /// Writes a placed batch. Safe from several threads.
  void write(const PackedBatch& batch);

  /// What a later run needs to go on from here. All batches must be written, and no document open.
  Json save();
  /// Throws an Error if the files do not hold what was saved.
  void restore(const Json& state);

  /// Completes both files, once all batches are written and no document is open.
  std::vector<Manifest::Output> finish();

  const IndexLayout& layout() const { return index_.layout(); }
  uint64_t ids() const { return written_.size / id_size_; }

 private:
  void discard_open_document();

  std::string stem_;
  size_t id_size_;
  OutputFile& data_;
  IndexWriter index_;
  Checksum written_;
  Checksum closed_;              // Up to the end of the last whole document.
  uint64_t sequence_start_ = 0;  // In bytes.

  // Writes hold it shared. A discard waits them out, and voids what is placed but not yet written.
  std::shared_mutex writing_;
  std::vector<uint64_t> discards_;  // Where the data ended after each.
};

}  // namespace tokmill
