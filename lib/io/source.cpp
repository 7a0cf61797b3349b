#include "lib/io/source.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

class FileStream final : public Stream {
 public:
  explicit FileStream(std::shared_ptr<File> file) : file_(std::move(file)) {}

  size_t read(std::span<char> to) override {
    // A terminal would be waited for again after its end.
    const size_t size = has_ended_ ? 0 : file_->read(to);
    has_ended_ |= size < to.size();
    read_ += size;
    return size;
  }
  uint64_t consumed() const override { return read_; }

 private:
  std::shared_ptr<File> file_;
  uint64_t read_ = 0;
  bool has_ended_ = false;
};

class FileSource final : public Source {
 public:
  explicit FileSource(File file) : file_(std::make_shared<File>(std::move(file))) {}

  const std::string& name() const override { return file_->name(); }
  uint64_t size() const override { return file_->status().size; }
  void read_at(uint64_t offset, std::span<char> to) const override { file_->read_at(offset, to); }
  std::unique_ptr<Stream> stream() const override { return std::make_unique<FileStream>(file_); }

 private:
  std::shared_ptr<File> file_;
};

class RangeStream final : public Stream {
 public:
  RangeStream(SharedSource source, uint64_t begin, uint64_t end)
      : source_(std::move(source)), begin_(begin), next_(begin), end_(end) {}

  size_t read(std::span<char> to) override {
    const size_t size = std::min<uint64_t>(to.size(), end_ - next_);
    source_->read_at(next_, to.first(size));
    next_ += size;
    return size;
  }
  uint64_t consumed() const override { return next_ - begin_; }

 private:
  SharedSource source_;
  uint64_t begin_;
  uint64_t next_;
  uint64_t end_;
};

}  // namespace

SharedSource file_source(File file) { return std::make_shared<FileSource>(std::move(file)); }

std::unique_ptr<Stream> range_stream(SharedSource source, uint64_t begin, uint64_t end) {
  assert(begin <= end);
  return std::make_unique<RangeStream>(std::move(source), begin, end);
}

std::unique_ptr<Stream> open_stream(const Source& source) {
  return decompress(source.stream(), spell_name(source.name()));
}

}  // namespace tokmill
