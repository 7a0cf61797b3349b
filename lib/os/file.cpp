#include "lib/io/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "formats/base/environment.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

FileStatus to_status(const struct stat& info) {
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {S_ISREG(info.st_mode), S_ISDIR(info.st_mode),     uint64_t(info.st_size),   info.st_dev,
          info.st_ino,           nanoseconds(info.st_mtim), nanoseconds(info.st_ctim)};
}

/// Calls `step(done)` until it has moved `size` bytes or moves none.
template <typename Step>
size_t transfer(size_t size, const File& file, std::string_view action, Step step) {
  size_t done = 0;
  while (done < size) {
    const ssize_t moved = step(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) throw_errno(file.name(), action);
    if (moved > 0) done += size_t(moved);
  }
  return done;
}

}  // namespace

void throw_errno(std::string_view path, std::string_view action) {
  throw IoError("{}: cannot {}: {}", path, action, std::generic_category().message(errno));
}

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) return std::nullopt;
  return to_status(info);
}

File::File(std::string path, int flags)
    : name_(std::move(path)), descriptor_(open(name_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_errno(name_, (flags & O_CREAT) != 0 ? "create" : "open");
}

File::File(const std::string& path)
    : name_(path == "-" ? "<stdin>" : path),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_errno(name_, "open");
}

File File::temporary(const std::string& folder) {
  std::string path = folder + "/.tokmill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno(folder, "create a temporary file");
  unlink(path.c_str());
  return {descriptor, "a temporary file in " + folder};
}

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

FileStatus File::status() const {
  struct stat info {};
  if (fstat(descriptor_, &info) != 0) throw_errno(name_, "examine");
  return to_status(info);
}

int64_t File::file_system_magic() const {
  struct statfs info {};
  return fstatfs(descriptor_, &info) == 0 ? info.f_type : 0;
}

bool File::is_in_memory() const {
  const int64_t magic = file_system_magic();
  return magic == TMPFS_MAGIC || magic == RAMFS_MAGIC;
}

uint64_t File::free_space() const {
  struct statfs info {};
  return fstatfs(descriptor_, &info) == 0 ? info.f_bavail * uint64_t(info.f_bsize) : 0;
}

size_t File::read(std::span<char> to) {
  return transfer(to.size(), *this, "read",
                  [&](size_t done) { return ::read(descriptor_, &to[done], to.size() - done); });
}

void File::read_at(uint64_t offset, std::span<char> to) const {
  const size_t size = transfer(to.size(), *this, "read", [&](size_t done) {
    return pread(descriptor_, &to[done], to.size() - done, off_t(offset + done));
  });
  if (size < to.size()) {
    throw Error("{}: the file ends before byte {}; did it shrink while it was read?", name_,
                offset + to.size());
  }
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  const size_t size = transfer(bytes.size(), *this, "write", [&](size_t done) {
    return pwrite(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
  });
  if (size < bytes.size()) throw IoError("{}: cannot write: the device takes no more", name_);
}

std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

std::string temporary_folder() { return environment("TMPDIR", "/tmp"); }

void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("{}: cannot create the folder: {}", path, error.message());
}

Buffer<char> read_file(const std::string& path) {
  File file(path);
  Buffer<char> bytes;
  for (size_t wanted = file.status().size + 4096;; wanted = bytes.size()) {
    const size_t size = file.read({bytes.room_for(wanted), wanted});
    bytes.resize(bytes.size() + size);
    if (size < wanted) return bytes;
  }
}

}  // namespace tokmill
