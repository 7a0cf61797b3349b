#include "lib/os/file_system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "lib/os/shared_writer.hpp"

namespace tokmill {
namespace {

class RealFile final : public OutputFile {
 public:
  explicit RealFile(const std::string& path) : file_(path, O_RDWR | O_CREAT | O_NOFOLLOW) {}

  void write_at(uint64_t offset, std::string_view bytes) override {
    file_.write_at(offset, bytes);
    write_back_before(offset, bytes.size());
  }
  void write_among_others(uint64_t offset, std::string_view bytes) override {
    shared_.write_at(offset, bytes);
    write_back_before(offset, bytes.size());
  }
  void read_at(uint64_t offset, std::span<char> to) override { file_.read_at(offset, to); }
  void copy_at(uint64_t offset, const File& source, uint64_t from, uint64_t size) override {
    auto in = off_t(from);
    auto out = off_t(offset);
    for (ssize_t copied = 0;
         size > 0 && (copied = copy_file_range(source.descriptor(), &in, file_.descriptor(), &out,
                                               size, 0)) > 0;)
      size -= uint64_t(copied);
    // Not all file systems can do that, and any real trouble shows again here.
    OutputFile::copy_at(uint64_t(out), source, uint64_t(in), size);
  }
  void truncate(uint64_t size) override {
    shared_.unmap();
    if (ftruncate(file_.descriptor(), off_t(size)) != 0) throw_errno(file_.name(), "resize");
  }
  void sync() override {
    if (fdatasync(file_.descriptor()) != 0) throw_errno(file_.name(), "write to disk");
  }

 private:
  /// Starting the disk on earlier stretches now leaves sync() little to wait for.
  void write_back_before(uint64_t offset, size_t size) const {
    constexpr uint64_t kStretch = uint64_t{32} << 20;
    const uint64_t stretch = (offset + size) / kStretch;
    if (stretch > offset / kStretch && stretch >= 2) {
      sync_file_range(file_.descriptor(), off_t((stretch - 2) * kStretch), kStretch,
                      SYNC_FILE_RANGE_WRITE);
    }
  }

  File file_;
  SharedWriter shared_{file_};
};

class RealFileSystem final : public FileSystem {
 public:
  std::unique_ptr<OutputFile> open(const std::string& path) override {
    return std::make_unique<RealFile>(path);
  }
  void rename(const std::string& from, const std::string& to) override {
    if (std::rename(from.c_str(), to.c_str()) != 0) throw_errno(to, "put in place");
  }
  void remove(const std::string& path) override {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) throw_errno(path, "remove");
  }
  void sync_folder(const std::string& path) override {
    const File folder(path, O_RDONLY | O_DIRECTORY);
    // Some network file systems have no such operation, and need none.
    if (fsync(folder.descriptor()) != 0 && errno != EINVAL) throw_errno(path, "write to disk");
  }
};

}  // namespace

void OutputFile::copy_at(uint64_t offset, const File& source, uint64_t from, uint64_t size) {
  read_in_blocks(source, from, size, [&](std::string_view bytes) {
    write_at(offset, bytes);
    offset += bytes.size();
  });
}

FileSystem& real_file_system() {
  static RealFileSystem instance;
  return instance;
}

}  // namespace tokmill
