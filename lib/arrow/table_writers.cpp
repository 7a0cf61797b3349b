#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

class CallbackOutput final : public arrow::io::OutputStream {
 public:
  explicit CallbackOutput(TableWriter::Write write) : write_(std::move(write)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Write(const void* bytes, int64_t size) override {
    write_({static_cast<const char*>(bytes), size_t(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  using OutputStream::Write;

 private:
  TableWriter::Write write_;
  int64_t position_ = 0;
};

/// It borrows their memory.
std::shared_ptr<arrow::RecordBatch> batch_of(std::span<const ListColumn> columns) {
  const auto rows = std::ssize(columns.front().offsets) - 1;
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const ListColumn& column : columns) {
    const auto type = column.value_size == 1 ? arrow::int8() : arrow::int32();
    const int64_t count = column.offsets.back();
    const auto bytes = arrow::Buffer::Wrap(static_cast<const char*>(column.values),
                                           count * int64_t(column.value_size));
    const auto values = arrow::MakeArray(arrow::ArrayData::Make(type, count, {nullptr, bytes}, 0));
    fields.push_back(arrow::field(std::string(column.name), arrow::list(type)));
    arrays.push_back(std::make_shared<arrow::ListArray>(
        arrow::list(type), rows, arrow::Buffer::Wrap(column.offsets.data(), rows + 1), values));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), rows, arrays);
}

class StreamWriter final : public TableWriter {
 public:
  explicit StreamWriter(Write write) : out_(std::make_shared<CallbackOutput>(std::move(write))) {}

  void write(std::span<const ListColumn> columns) override {
    const auto batch = batch_of(columns);
    if (writer_ == nullptr)
      writer_ = value_or_throw(arrow::ipc::MakeStreamWriter(out_, batch->schema()));
    PARQUET_THROW_NOT_OK(writer_->WriteRecordBatch(*batch));
  }
  void close() override { PARQUET_THROW_NOT_OK(writer_->Close()); }

 private:
  std::shared_ptr<CallbackOutput> out_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

/// Each batch is a row group.
class ParquetWriter final : public TableWriter {
 public:
  explicit ParquetWriter(Write write) : out_(std::make_shared<CallbackOutput>(std::move(write))) {}

  void write(std::span<const ListColumn> columns) override {
    const auto batch = batch_of(columns);
    if (writer_ == nullptr) open(*batch->schema());
    if (batch->num_rows() == 0) return;
    PARQUET_THROW_NOT_OK(writer_->NewRowGroup());
    for (const auto& column : batch->columns())
      PARQUET_THROW_NOT_OK(writer_->WriteColumnChunk(*column));
  }
  void close() override { PARQUET_THROW_NOT_OK(writer_->Close()); }

 private:
  void open(const arrow::Schema& schema) {
    arrow::MemoryPool* pool = arrow::system_memory_pool();
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(pool)->compression(parquet::Compression::ZSTD)->compression_level(1);
    properties.disable_dictionary()->disable_statistics();
    writer_ =
        value_or_throw(parquet::arrow::FileWriter::Open(schema, pool, out_, properties.build()));
  }

  std::shared_ptr<CallbackOutput> out_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<TableWriter> create_arrow_stream(TableWriter::Write write) {
  return std::make_unique<StreamWriter>(std::move(write));
}

std::unique_ptr<TableWriter> create_parquet_file(TableWriter::Write write) {
  return std::make_unique<ParquetWriter>(std::move(write));
}

}  // namespace tokmill
