#pragma once

#include <arrow/array.h>
#include <arrow/io/interfaces.h>
#include <parquet/exception.h>

#include "lib/arrow/table.hpp"

/// What the files of the module share.
namespace tokmill {

std::unique_ptr<ParquetTable> open_parquet_table(std::shared_ptr<TableFile> file);
std::unique_ptr<TableWriter> create_arrow_stream(TableWriter::Write write);
std::unique_ptr<TableWriter> create_parquet_file(TableWriter::Write write);

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(std::shared_ptr<TableFile> file,
                                                           arrow::MemoryPool* pool);

/// Gives the rows of batches as JSON objects. `next_batch` gives null at the end.
std::unique_ptr<TableColumn> rows_as_json(
    std::function<std::shared_ptr<arrow::RecordBatch>()> next_batch);

template <typename T>
T value_or_throw(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return std::move(result).ValueUnsafe();
}

bool is_any_list(arrow::Type::type id);
/// The type of bytes that is laid out as this type of text is. Null if it is no text.
std::shared_ptr<arrow::DataType> as_bytes(arrow::Type::type id);
std::string_view text_at(const arrow::Array& array, int64_t at);

/// Calls `visit` with a list array as what it is.
template <typename Visit>
auto visit_list(const arrow::Array& array, Visit visit) {
  using arrow::Type;
  switch (array.type_id()) {
    case Type::LARGE_LIST: return visit(static_cast<const arrow::LargeListArray&>(array));
    case Type::FIXED_SIZE_LIST: return visit(static_cast<const arrow::FixedSizeListArray&>(array));
    case Type::LIST_VIEW: return visit(static_cast<const arrow::ListViewArray&>(array));
    case Type::LARGE_LIST_VIEW: return visit(static_cast<const arrow::LargeListViewArray&>(array));
    default: return visit(static_cast<const arrow::ListArray&>(array));
  }
}

/// A leaf column of an Arrow schema.
struct ArrowLeaf {
  std::string name;       ///< As in TableSchema.
  std::vector<int> path;  ///< The number of its field in the schema, and in each struct below.
  std::string foreign_type;
};

std::vector<ArrowLeaf> list_leaves(const arrow::Schema& schema);

/// Reads one leaf of text from batch after batch.
class LeafReader {
 public:
  explicit LeafReader(std::vector<int> path) : path_(std::move(path)) {}

  /// `array` is a batch's column for the first field of the path. What is read of it is checked,
  /// but for its UTF-8, which spoils only a row.
  std::unique_ptr<TableColumn> open(std::shared_ptr<arrow::Array> array);

 private:
  std::vector<int> path_;
  std::shared_ptr<arrow::ArrayData> checked_;  // Batches share a dictionary, so it is checked once.
};

/// For the pages of Parquet files. Safe from several threads.
arrow::MemoryPool* page_pool();

}  // namespace tokmill
