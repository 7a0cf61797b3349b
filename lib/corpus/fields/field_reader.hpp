#pragma once

#include "lib/corpus/documents.hpp"

namespace tokmill {

/// Does with one record after another what the FieldOptions say. For one thread.
class FieldReader {
 public:
  explicit FieldReader(const FieldOptions& options);

  /// Whether the field, or one that holds it, is among those that it reads.
  bool reads(std::string_view key) const;

  /// Takes a record as JSON, which must stay as it is for the calls below, and notes in the batch
  /// which fields it has. Returns what is wrong if it is no object. If it `is_untyped`, its strings
  /// are from CSV.
  std::string load(std::string_view json, bool is_untyped, DocumentBatch& batch);

  /// Throws an Error for a field of the wrong type.
  bool passes();
  /// Appends the kept fields as an object, unless none is to be kept.
  void append_kept(std::string& out) const;
  /// The text lives in `spare`. A field that is null or missing is a fault, repaired as empty.
  void join(std::vector<Buffer<char>>& spare, RecordTexts& record);

 private:
  struct Field {
    std::string name;
    std::string_view spelling;  ///< Empty if the record lacks it.
    Buffer<char> room;
  };

  size_t number_of(const std::string& name) const;

  const FieldOptions& options_;
  std::vector<Field> fields_;
  std::vector<size_t> kept_;  // In `fields_`, like the next.
  std::vector<size_t> joined_;
  std::vector<FieldValue> values_;  // For the filter.
  Buffer<char> name_room_;
  bool is_untyped_ = false;
};

}  // namespace tokmill
