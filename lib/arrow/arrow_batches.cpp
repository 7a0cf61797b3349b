#include <arrow/buffer.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/exception.h>

#include <algorithm>

#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

arrow::ipc::IpcReadOptions ipc_options() {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = arrow::system_memory_pool();  // Arrow's own keeps what is freed.
  options.use_threads = false;
  return options;
}

class CallbackInput final : public arrow::io::InputStream {
 public:
  explicit CallbackInput(ArrowBatches::Read read) : read_(std::move(read)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Result<int64_t> Read(int64_t size, void* to) override {
    const auto done = int64_t(read_({static_cast<char*>(to), size_t(size)}));
    position_ += done;
    return done;
  }

  /// The buffer grows with what arrives, since a damaged size may be anything.
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    constexpr int64_t kFirstStep = int64_t{16} << 20;
    ARROW_ASSIGN_OR_RAISE(auto buffer,
                          arrow::AllocateResizableBuffer(0, arrow::system_memory_pool()));
    int64_t done = 0;
    while (done < size && done == buffer->size()) {
      const int64_t room = done == 0 ? kFirstStep : 16 * done;
      ARROW_RETURN_NOT_OK(buffer->Resize(std::min(size, room)));
      done += *Read(buffer->size() - done, buffer->mutable_data() + done);
    }
    ARROW_RETURN_NOT_OK(buffer->Resize(done, false));
    return std::shared_ptr<arrow::Buffer>(std::move(buffer));
  }

 private:
  ArrowBatches::Read read_;
  int64_t position_ = 0;
};

class IpcBatches : public ArrowBatches {
 public:
  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    names.reserve(leaves_.size());
    for (const ArrowLeaf& leaf : leaves_) names.push_back(leaf.name);
    return names;
  }
  std::string foreign_type(size_t column) const override { return leaves_[column].foreign_type; }

  void select(std::span<const size_t> texts, std::span<const size_t> as_json) override {
    for (const size_t column : texts) {
      readers_.emplace_back(leaves_[column].path);
      fields_.push_back(leaves_[column].path[0]);
    }
    for (const size_t column : as_json) fields_.push_back(leaves_[column].path[0]);
    fields_.erase(std::unique(fields_.begin() + std::ssize(texts), fields_.end()), fields_.end());
    narrow(fields_);
  }

  std::optional<Batch> next() override {
    const std::shared_ptr<arrow::RecordBatch> read = read_batch();
    if (read == nullptr) return std::nullopt;
    if (read->num_rows() < 0) throw std::runtime_error("a batch has fewer than no rows");
    PARQUET_THROW_NOT_OK(read->Validate());
    Batch batch{uint64_t(read->num_rows()), uint64_t(arrow::util::TotalBufferSize(*read))};
    for (size_t i = 0; i < readers_.size(); ++i)
      batch.columns.push_back(readers_[i].open(read->column(fields_[i])));
    if (fields_.size() > readers_.size()) {
      auto chosen = value_or_throw(
          read->SelectColumns({fields_.begin() + std::ssize(readers_), fields_.end()}));
      batch.columns.push_back(
          rows_as_json([chosen]() mutable { return std::exchange(chosen, nullptr); }));
    }
    return batch;
  }

 protected:
  void set_schema(const arrow::Schema& schema) { leaves_ = list_leaves(schema); }

 private:
  /// May leave all other fields out of the batches, and then numbers these anew.
  virtual void narrow(std::vector<int>& /*fields*/) {}
  /// Null at the end.
  virtual std::shared_ptr<arrow::RecordBatch> read_batch() = 0;

  std::vector<ArrowLeaf> leaves_;
  std::vector<LeafReader> readers_;
  std::vector<int> fields_;  // Columns of a batch: each reader's, and then those for JSON.
};

class StreamBatches final : public IpcBatches {
 public:
  explicit StreamBatches(Read read)
      : reader_(value_or_throw(arrow::ipc::RecordBatchStreamReader::Open(
            std::make_shared<CallbackInput>(std::move(read)), ipc_options()))) {
    set_schema(*reader_->schema());
  }

 private:
  std::shared_ptr<arrow::RecordBatch> read_batch() override {
    return value_or_throw(reader_->Next());
  }

  std::shared_ptr<arrow::RecordBatchReader> reader_;
};

class FileBatches final : public IpcBatches {
 public:
  explicit FileBatches(std::shared_ptr<TableFile> file)
      : file_(as_arrow_file(std::move(file), arrow::system_memory_pool())),
        reader_(value_or_throw(arrow::ipc::RecordBatchFileReader::Open(file_, ipc_options()))) {
    set_schema(*reader_->schema());
  }

 private:
  void narrow(std::vector<int>& fields) override {
    arrow::ipc::IpcReadOptions options = ipc_options();
    std::vector<int>& kept = options.included_fields;
    kept = fields;
    std::sort(kept.begin(), kept.end());
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    for (int& field : fields)
      field = int(std::find(kept.begin(), kept.end(), field) - kept.begin());
    reader_ = value_or_throw(arrow::ipc::RecordBatchFileReader::Open(file_, options));
  }

  std::shared_ptr<arrow::RecordBatch> read_batch() override {
    if (next_ >= reader_->num_record_batches()) return nullptr;
    return value_or_throw(reader_->ReadRecordBatch(next_++));
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
  int next_ = 0;
};

std::unique_ptr<ArrowBatches> open_arrow_file(std::shared_ptr<TableFile> file) {
  return std::make_unique<FileBatches>(std::move(file));
}

std::unique_ptr<ArrowBatches> open_arrow_stream(ArrowBatches::Read read) {
  return std::make_unique<StreamBatches>(std::move(read));
}

}  // namespace

const ArrowModule* tokmill_arrow_module() {
  static constexpr ArrowModule kModule{open_parquet_table, open_arrow_file, open_arrow_stream,
                                       create_arrow_stream, create_parquet_file};
  return &kModule;
}

}  // namespace tokmill
