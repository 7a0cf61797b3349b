#pragma once

#include <memory>
#include <vector>

#include "lib/corpus/chunk.hpp"
#include "lib/corpus/documents.hpp"
#include "lib/corpus/fields/field_reader.hpp"

namespace tokmill {

class JsonRecordReader;

/// Turns loaded chunks into documents. For one thread.
class RecordReader {
 public:
  explicit RecordReader(const InputOptions& options);
  ~RecordReader();

  /// Replaces what `out` holds by views into `chunk`, whose bytes it may rewrite. Parts may be
  /// packed.
  void read(Chunk& chunk, DocumentBatch& out);

 private:
  void read_lines(Chunk& chunk, DocumentBatch& out);
  void read_cells(Chunk& chunk, DocumentBatch& out);
  void read_jsonl(std::span<char> bytes, Chunk& chunk, DocumentBatch& out);
  void set_text(Cell::Kind kind, std::span<char> bytes, Chunk& chunk);
  size_t set_list(std::string_view list, Chunk& chunk);
  void note_invalid(std::string_view text);
  void read_json(std::span<char> json, uint32_t line, Chunk& chunk, DocumentBatch& out);
  void read_json_with_fields(std::span<char> json, uint32_t line, Chunk& chunk, DocumentBatch& out);
  bool takes_record(std::string_view fields, uint32_t line, DocumentBatch& out);
  bool read_fields(std::string_view fields, uint32_t line, Chunk& chunk, DocumentBatch& out);
  void add_document(RecordTexts& record, uint32_t line, uint8_t column, DocumentBatch& out);

  const InputOptions& options_;
  std::vector<std::unique_ptr<JsonRecordReader>> json_;  // By column.
  RecordTexts record_;                                   // Of the cells being read.
  FieldReader fields_;
  bool fields_spare_text_;  // So they can be read from a record's outline.
  Buffer<char> outline_;
  std::string kept_;  // Of the record being read.
};

}  // namespace tokmill
