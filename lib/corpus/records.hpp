#pragma once

#include <memory>
#include <vector>

#include "lib/corpus/documents.hpp"
#include "lib/corpus/shards.hpp"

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
  void read_json_lines(std::span<char> bytes, uint8_t column, Shard& shard, DocumentBatch& out);
  void read_json_line(std::span<char> line, uint8_t column, Shard& shard, DocumentBatch& out);

  const InputOptions& options_;
  std::vector<std::unique_ptr<JsonRecordReader>> json_;  // By column.
};

/// Divides a batch that is far larger than `size` bytes, as one huge record makes it, so that
/// several workers can share it. `batch` keeps the first share, and the others are returned.
std::vector<DocumentBatch> divide(DocumentBatch& batch, size_t size, Cutter* cutter);

}  // namespace tokmill
