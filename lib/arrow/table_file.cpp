#include <arrow/buffer.h>

#include <algorithm>

#include "lib/arrow/module.hpp"

namespace tokmill {
namespace {

class ArrowFile final : public arrow::io::RandomAccessFile {
 public:
  ArrowFile(std::shared_ptr<TableFile> file, arrow::MemoryPool* pool)
      : file_(std::move(file)), size_(int64_t(file_->size())), pool_(pool) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> GetSize() override { return size_; }

  using RandomAccessFile::ReadAt;
  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, void* to) override {
    size = within(offset, size);
    if (size == 0 || file_->read_at(uint64_t(offset), {static_cast<char*>(to), size_t(size)}))
      return size;
    return arrow::Status::IOError("the file cannot be read");
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateBuffer(within(offset, size), pool_));
    ARROW_RETURN_NOT_OK(ReadAt(offset, size, buffer->mutable_data()));
    return std::shared_ptr<arrow::Buffer>(std::move(buffer));
  }

  // The readers of both formats always say where they read.
  arrow::Result<int64_t> Tell() const override { return no_position(); }
  arrow::Status Seek(int64_t /*position*/) override { return no_position(); }
  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*to*/) override { return no_position(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*size*/) override {
    return no_position();
  }

 private:
  static arrow::Status no_position() { return arrow::Status::NotImplemented("a position"); }

  /// A damaged file may ask for anything.
  int64_t within(int64_t offset, int64_t size) const {
    return offset < 0 || offset > size_ ? 0 : std::clamp<int64_t>(size, 0, size_ - offset);
  }

  std::shared_ptr<TableFile> file_;
  int64_t size_;
  arrow::MemoryPool* pool_;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(std::shared_ptr<TableFile> file,
                                                           arrow::MemoryPool* pool) {
  return std::make_shared<ArrowFile>(std::move(file), pool);
}

}  // namespace tokmill
