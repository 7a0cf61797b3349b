#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <fcntl.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "formats/base/strings.hpp"
#include "lib/parquet/table.hpp"

namespace tokmill {
namespace {

/// The definition level from which a column's list has an element, or 0 if it has no list.
int16_t element_level(const parquet::ColumnDescriptor& column) {
  int16_t level = column.max_definition_level();
  for (const parquet::schema::Node* node = column.schema_node().get(); node->parent() != nullptr;
       node = node->parent()) {
    if (node->is_repeated()) return level;
    if (node->is_optional()) --level;
  }
  return 0;
}

class Column final : public ParquetColumn {
 public:
  explicit Column(std::shared_ptr<parquet::ColumnReader> reader)
      : reader_(std::static_pointer_cast<parquet::ByteArrayReader>(std::move(reader))),
        text_level_(reader_->descr()->max_definition_level()),
        element_level_(element_level(*reader_->descr())) {}

  void read(std::vector<Value>& values) override {
    constexpr int64_t kBatch = 256;
    int16_t definitions[kBatch] = {};
    int16_t repetitions[kBatch] = {};
    parquet::ByteArray texts[kBatch];
    int64_t text_count = 0;
    const int64_t count = reader_->ReadBatch(kBatch, definitions, repetitions, texts, &text_count);
    values.clear();
    for (int64_t i = 0, text = 0; i < count; ++i) {
      Value value{{}, Value::Kind::kNull, repetitions[i] > 0};
      if (definitions[i] == text_level_) {
        if (text == text_count) throw std::runtime_error("a page has too few values");
        value.kind = Value::Kind::kText;
        value.text = {reinterpret_cast<const char*>(texts[text].ptr), texts[text].len};
        ++text;
      } else if (definitions[i] + 1 == element_level_) {
        value.kind = Value::Kind::kEmptyList;
      }
      values.push_back(value);
    }
  }

 private:
  std::shared_ptr<parquet::ByteArrayReader> reader_;
  int16_t text_level_;
  int16_t element_level_;
};

class ArrowTable final : public ParquetTable {
 public:
  explicit ArrowTable(int descriptor) {
    // Arrow's own allocator keeps what is freed, and without a buffer a whole column is read at
    // once.
    arrow::MemoryPool* pool = arrow::system_memory_pool();
    parquet::ReaderProperties properties(pool);
    properties.enable_buffered_stream();
    properties.set_buffer_size(int64_t{64} << 10);
    properties.set_page_checksum_verification(true);
    PARQUET_ASSIGN_OR_THROW(
        auto file, arrow::io::ReadableFile::Open(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), pool));
    reader_ = parquet::ParquetFileReader::Open(std::move(file), properties);
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (int i = 0; i < schema().num_columns(); ++i) {
      std::string name = schema().Column(i)->path()->ToDotString();
      for (const char* levels : {".list.element", ".list.item", ".bag.array_element", ".array"}) {
        if (schema().Column(i)->max_repetition_level() > 0) name = replace_all(name, levels, "");
      }
      names.push_back(std::move(name));
    }
    return names;
  }

  std::string foreign_type(size_t column) const override {
    const parquet::ColumnDescriptor& found = *schema().Column(int(column));
    if (found.max_repetition_level() > 1) return "lists of lists";
    if (found.logical_type()->is_null()) return "only nulls";
    if (found.logical_type()->is_decimal()) return "decimals";
    const bool is_text = found.physical_type() == parquet::Type::BYTE_ARRAY;
    return is_text ? "" : parquet::TypeToString(found.physical_type());
  }

  std::vector<uint64_t> group_rows() const override {
    std::vector<uint64_t> rows(size_t(reader_->metadata()->num_row_groups()));
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = uint64_t(reader_->metadata()->RowGroup(int(i))->num_rows());
    return rows;
  }

  uint64_t size(size_t group, size_t column) const override {
    return uint64_t(reader_->metadata()
                        ->RowGroup(int(group))
                        ->ColumnChunk(int(column))
                        ->total_uncompressed_size());
  }

  std::unique_ptr<ParquetColumn> open(size_t group, size_t column) const override {
    return std::make_unique<Column>(reader_->RowGroup(int(group))->Column(int(column)));
  }

 private:
  const parquet::SchemaDescriptor& schema() const { return *reader_->metadata()->schema(); }

  std::unique_ptr<parquet::ParquetFileReader> reader_;
};

}  // namespace

ParquetTable* tokmill_open_parquet(int descriptor) { return new ArrowTable(descriptor); }

}  // namespace tokmill
