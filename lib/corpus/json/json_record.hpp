#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/corpus/documents.hpp"

namespace tokmill {

/// Takes the text out of JSON objects. It accepts what Python's json module does, NaN and huge
/// integers included, and as there the last of repeated keys counts. For one thread.
class JsonRecordReader {
 public:
  /// A key with dots reaches inside objects, unless a field has that very name.
  explicit JsonRecordReader(std::string key);
  ~JsonRecordReader();

  /// kPadding bytes must follow `json`. The texts are written over it, or kept in `spare`.
  /// The result is valid until the next call.
  /// To any `outline` it appends the record as it was, in which the text may be left empty.
  RecordTexts& read(std::span<char> json, std::vector<Buffer<char>>& spare,
                    Buffer<char>* outline = nullptr);

  /// The plain version, which gives simdjson the whole record. read() instead decodes the long
  /// string in place, and gives simdjson only the rest.
  RecordTexts& read_whole(std::span<char> json, std::vector<Buffer<char>>& spare);

  /// Takes the place of read_whole() where simdjson would need too much memory. Lists stay packed.
  RecordTexts& read_large(std::span<char> json, std::vector<Buffer<char>>& spare);

 private:
  struct Parser;

  size_t guess_text_start(std::string_view json) const;
  bool is_text_of(std::string_view front, std::string_view back);
  bool parse(std::string_view json);
  void read_mended(std::string_view json, std::vector<Buffer<char>>& spare);

  std::string key_;
  std::string quoted_name_;  // The key's last part, as JSON most likely spells it.
  std::string marker_;       // Stands in for a string that was taken out.
  Buffer<char> hollowed_;
  std::unique_ptr<Parser> parser_;
  RecordTexts record_;
};

}  // namespace tokmill
