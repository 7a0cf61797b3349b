#pragma once

#include <memory>
#include <vector>

#include "lib/corpus/documents.hpp"
#include "lib/corpus/shard.hpp"

namespace tokmill {

class JsonRecordReader;

/// Turns loaded shards into documents. For one thread.
class RecordReader {
 public:
  explicit RecordReader(const InputOptions& options);
  ~RecordReader();

  /// Replaces what `out` holds by views into `shard`, whose bytes it may rewrite.
  void read(Shard& shard, DocumentBatch& out);

 private:
  void read_lines(Shard& shard, DocumentBatch& out);
  void read_cells(Shard& shard, DocumentBatch& out);
  void add_text(const Cell& cell, std::span<char> bytes, Shard& shard);
  void read_json(std::span<char> json, uint32_t line, Shard& shard, DocumentBatch& out);
  void add_document(RecordTexts& record, uint32_t line, uint8_t column, DocumentBatch& out) const;

  const InputOptions& options_;
  std::vector<std::unique_ptr<JsonRecordReader>> json_;  // By column.
  RecordTexts record_;                                   // Of the cells being read.
};

/// Divides a batch that is far larger than `size` bytes, as one huge record makes it, so that
/// several workers can share it. `batch` keeps the first share, and the others are returned.
std::vector<DocumentBatch> divide(DocumentBatch& batch, size_t size, Cutter* cutter);

}  // namespace tokmill
