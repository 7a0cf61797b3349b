#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "formats/base/strings.hpp"
#include "lib/arrow/module.hpp"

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

class Column final : public TableColumn {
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
        value.kind = element_level_ > 0 ? Value::Kind::kListItem : Value::Kind::kText;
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
  explicit ArrowTable(std::shared_ptr<TableFile> file)
      : file_(as_arrow_file(std::move(file), page_pool())) {
    // Without a buffer, a whole column is read at once.
    properties_.enable_buffered_stream();
    properties_.set_buffer_size(int64_t{64} << 10);
    properties_.set_page_checksum_verification(true);
    reader_ = parquet::ParquetFileReader::Open(file_, properties_);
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

  std::pair<uint64_t, uint64_t> extent(size_t group, size_t column) const override {
    const auto rows = reader_->metadata()->RowGroup(int(group));
    const auto chunk = rows->ColumnChunk(int(column));
    const int64_t data = chunk->data_page_offset();
    const int64_t dictionary = chunk->has_dictionary_page() ? chunk->dictionary_page_offset() : 0;
    return {dictionary > 0 ? std::min(dictionary, data) : data, chunk->total_compressed_size()};
  }

  std::unique_ptr<TableColumn> open(size_t group, size_t column) const override {
    return std::make_unique<Column>(reader_->RowGroup(int(group))->Column(int(column)));
  }

  std::unique_ptr<TableColumn> open_as_json(size_t group,
                                            std::span<const size_t> columns) const override {
    parquet::ArrowReaderProperties few_rows;
    few_rows.set_batch_size(64);
    few_rows.set_pre_buffer(false);
    few_rows.set_arrow_extensions_enabled(true);  // So that JSON is known as such.
    parquet::arrow::FileReaderBuilder builder;
    PARQUET_THROW_NOT_OK(builder.Open(file_, properties_, reader_->metadata()));
    const std::shared_ptr<parquet::arrow::FileReader> own =
        value_or_throw(builder.memory_pool(page_pool())->properties(few_rows)->Build());
    const std::shared_ptr<arrow::RecordBatchReader> batches =
        value_or_throw(own->GetRecordBatchReader({int(group)}, {columns.begin(), columns.end()}));
    return rows_as_json(
        [both = std::pair(own, batches)] { return value_or_throw(both.second->Next()); });
  }

 private:
  const parquet::SchemaDescriptor& schema() const { return *reader_->metadata()->schema(); }

  parquet::ReaderProperties properties_{page_pool()};
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
};

}  // namespace

std::unique_ptr<ParquetTable> open_parquet_table(std::shared_ptr<TableFile> file) {
  return std::make_unique<ArrowTable>(std::move(file));
}

}  // namespace tokmill
